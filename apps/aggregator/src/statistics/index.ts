import { newAreasState, newJourneysState } from '@linepulse/geo';
import type { ChangeEntry } from '@linepulse/queues';
import { newObserverState, newWatchState } from '@linepulse/visits';
import { newSamplerState } from '@linepulse/windows';
import { followVehicles } from './positions.ts';
import type { Statistic, Step } from './statistic.ts';
import { observeVisits } from './visits.ts';
import { sampleWindows } from './windows.ts';

/** Every statistic's tables. Their records are named by `shardRecordKey`, so that they can move between shards. */
export const newShardState = () => ({
  ...newSamplerState(),
  ...newObserverState(),
  ...newWatchState(),
  ...newJourneysState(),
  ...newAreasState(),
});

export type ShardState = ReturnType<typeof newShardState>;

const STATISTICS: Statistic<ShardState>[] = [sampleWindows, observeVisits];

/** @param around wraps the work on each entry */
export async function applyEntries(
  state: ShardState,
  entries: ChangeEntry[],
  step: Step,
  around: (entry: ChangeEntry, apply: () => Promise<void>) => Promise<void>,
): Promise<void> {
  for (const entry of entries) {
    await around(entry, async () => {
      for (const apply of STATISTICS) await apply(state, entry, step);
    });
  }
  followVehicles(state, entries, step);
}
