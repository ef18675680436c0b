import { newAreasState, newJourneysState } from '@linepulse/geo';
import { newObserverState, newWatchState } from '@linepulse/visits';
import { newSamplerState } from '@linepulse/windows';
import type { Statistic } from './statistic.ts';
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

export const STATISTICS: Statistic<ReturnType<typeof newShardState>>[] = [sampleWindows, observeVisits];
