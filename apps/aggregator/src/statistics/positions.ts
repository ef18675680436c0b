import { appendAreaMinute, appendToOutbox, appendToTrail, areasOf, networkOf } from '@linepulse/pipeline';
import {
  type AreasState,
  type Followed,
  packPositions,
  sumLegs,
  takeAreaMinutes,
} from '@linepulse/statistics/positions';
import type { Step } from './statistic.ts';

/** Takes the legs that have been followed so far, and adds them to their areas. */
export function sumFollowed(state: AreasState, { legs }: Followed, { runtime, network }: Step): void {
  sumLegs(state, areasOf(networkOf(runtime, network)), legs.splice(0));
}

/** Stored positions, trails and area speeds. It takes what a whole step has followed, to write once for each vehicle. */
export function storeFollowed(state: AreasState, { positions, trails }: Followed, hasSnapshot: boolean, step: Step) {
  const { runtime, keys, commit } = step;
  const { positionsSeconds, trailsSeconds } = runtime.config.retention;
  if (positionsSeconds > 0) appendToOutbox(commit, keys, 'positions', packPositions(positions));
  if (trailsSeconds > 0) for (const update of trails) appendToTrail(commit, keys, update, trailsSeconds);
  // Updates come many times a second, and the snapshots between them are often enough.
  if (!hasSnapshot) return;
  for (const minute of takeAreaMinutes(state)) appendAreaMinute(commit, keys, minute);
}
