import type { StreamEntry } from '@linepulse/engine';
import { type ChangeEntry, decodeChanges } from '@linepulse/pipeline';
import { follow, newAreasState, newFollowed, newFollowingState } from '@linepulse/statistics/positions';
import { newObserverState, newWatchState } from '@linepulse/statistics/visits';
import { newSamplerState } from '@linepulse/statistics/windows';
import { storeFollowed, sumFollowed } from './positions.ts';
import type { Statistic, Step } from './statistic.ts';
import { observeVisits } from './visits.ts';
import { sampleWindows } from './windows.ts';

/** Every statistic's tables. Their records are named by `shardRecordKey`, so that they can move between shards. */
export const newShardState = () => ({
  ...newSamplerState(),
  ...newObserverState(),
  ...newWatchState(),
  ...newFollowingState(),
  ...newAreasState(),
});

export type ShardState = ReturnType<typeof newShardState>;

const STATISTICS: Statistic<ShardState>[] = [sampleWindows, observeVisits];

/**
 * Entries are decoded one at a time, so that each is soon garbage.
 *
 * @param around wraps the work on each entry
 */
export async function applyEntries(
  state: ShardState,
  entries: StreamEntry[],
  step: Step,
  around: (entry: ChangeEntry, apply: () => Promise<void>) => Promise<void>,
): Promise<void> {
  const followed = newFollowed();
  let hasSnapshot = false;
  for (const encoded of entries) {
    const entry = decodeChanges(encoded);
    hasSnapshot ||= entry.type !== 'update';
    await around(entry, async () => {
      for (const apply of STATISTICS) await apply(state, entry, step);
      follow(state, entry.feed, entry, step.feedOrder, followed);
      sumFollowed(state, followed, step);
    });
  }
  storeFollowed(state, followed, hasSnapshot, step);
}
