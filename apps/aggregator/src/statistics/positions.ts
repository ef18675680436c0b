import { type AreasState, follow, type JourneysState, sumLegs, takeAreaMinutes } from '@linepulse/geo';
import { appendAreaMinute, appendToOutbox, appendToTrail } from '@linepulse/queues';
import { areasOf, networkOf } from '@linepulse/runtime';
import type { Statistic } from './statistic.ts';

/** Stored positions, trails and area speeds. */
export const followVehicles: Statistic<JourneysState & AreasState> = (state, entry, step) => {
  const { runtime, keys, commit } = step;
  const { positionsSeconds, trailsSeconds } = runtime.config.retention;
  const network = networkOf(runtime, step.network);
  const { positions, trails, legs } = follow(state, entry.feed, entry, network?.feeds.map(({ id }) => id) ?? []);

  if (positionsSeconds > 0) appendToOutbox(commit, keys, 'positions', positions);
  if (trailsSeconds > 0) for (const update of trails) appendToTrail(commit, keys, update, trailsSeconds);
  sumLegs(state, areasOf(network), legs);
  // Updates come many times a second, and the snapshots between them are often enough.
  if (entry.type !== 'update') for (const minute of takeAreaMinutes(state)) appendAreaMinute(commit, keys, minute);
};
