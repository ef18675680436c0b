import { type AreasState, type Followed, packPositions, sumLegs, takeAreaMinutes } from '@linepulse/geo';
import { appendAreaMinute, appendToOutbox, appendToTrail } from '@linepulse/queues';
import { areasOf, networkOf } from '@linepulse/runtime';
import type { Step } from './statistic.ts';

/** Stored positions, trails and area speeds. It takes what a whole step has followed, to write once for each vehicle. */
export function storeFollowed(
  state: AreasState,
  { positions, trails, legs }: Followed,
  hasSnapshot: boolean,
  step: Step,
) {
  const { runtime, keys, commit } = step;
  const { positionsSeconds, trailsSeconds } = runtime.config.retention;
  if (positionsSeconds > 0) appendToOutbox(commit, keys, 'positions', packPositions(positions));
  if (trailsSeconds > 0) for (const update of trails.joined) appendToTrail(commit, keys, update, trailsSeconds);
  sumLegs(state, areasOf(networkOf(runtime, step.network)), legs);
  // Updates come many times a second, and the snapshots between them are often enough.
  if (!hasSnapshot) return;
  for (const minute of takeAreaMinutes(state)) appendAreaMinute(commit, keys, minute);
}
