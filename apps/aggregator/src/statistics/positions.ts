import {
  type AreasState,
  follow,
  type JourneysState,
  joinUpdates,
  newFollowed,
  packPositions,
  sumLegs,
  takeAreaMinutes,
} from '@linepulse/geo';
import { appendAreaMinute, appendToOutbox, appendToTrail, type ChangeEntry } from '@linepulse/queues';
import { areasOf, networkOf } from '@linepulse/runtime';
import type { Step } from './statistic.ts';

/** Stored positions, trails and area speeds. It takes a step's entries together, to write once for each vehicle. */
export function followVehicles(state: JourneysState & AreasState, entries: ChangeEntry[], step: Step): void {
  const { runtime, keys, commit, feedOrder } = step;
  const { positionsSeconds, trailsSeconds } = runtime.config.retention;
  const followed = newFollowed();
  for (const entry of entries) follow(state, entry.feed, entry, feedOrder, followed);
  const { positions, trails, legs } = followed;

  if (positionsSeconds > 0) appendToOutbox(commit, keys, 'positions', packPositions(positions));
  if (trailsSeconds > 0) for (const update of joinUpdates(trails)) appendToTrail(commit, keys, update, trailsSeconds);
  sumLegs(state, areasOf(networkOf(runtime, step.network)), legs);
  // Updates come many times a second, and the snapshots between them are often enough.
  if (entries.every(({ type }) => type === 'update')) return;
  for (const minute of takeAreaMinutes(state)) appendAreaMinute(commit, keys, minute);
}
