import { Commit, type JournalEntry, StoredState, type StreamEntry } from '@linepulse/engine';
import type { Runtime, ShardRef } from '@linepulse/pipeline';
import { applyEntries, newShardState, type ShardState } from './statistics/index.ts';
import type { Circumstances } from './statistics/statistic.ts';

interface ShardNote extends Omit<Circumstances, 'inUse'> {
  entryIds: string[];
  timetableIds: string[];
}

/** A header and a batch. */
const PARTS_PER_ENTRY = 2;

export const journalEntryOf = (
  entries: StreamEntry[],
  { inUse, timeZone, feedOrder }: Circumstances,
): JournalEntry<ShardNote> => ({
  note: { entryIds: entries.map(({ id }) => id), timetableIds: inUse.map(({ id }) => id), timeZone, feedOrder },
  parts: entries.flatMap(({ values }) => values),
});

/** A step is repeated by taking it again, with a commit that is never run. */
export function storedShard(runtime: Runtime, ref: ShardRef) {
  const keys = runtime.broker.keys(ref.network);
  return new StoredState<ShardState, ShardNote>(newShardState, (table) => keys.shardTable(ref.shard, table), {
    key: keys.named(`shard:${ref.shard}:journal`),
    covers: ['runs', 'tracks', 'lastRuns', 'feedClocks', 'journeys', 'journeyTrips', 'journeySweeps', 'areaMinutes'],
    async redo(state, { note: { entryIds, timetableIds, ...settings }, parts }) {
      const entries = entryIds.map((id, index) => ({
        id,
        values: parts.slice(PARTS_PER_ENTRY * index, PARTS_PER_ENTRY * (index + 1)),
      }));
      const inUse = await runtime.timetables.stillStored(timetableIds);
      const step = { ...ref, ...settings, inUse, runtime, keys, commit: new Commit(), wakeWriter() {} };
      await applyEntries(state, entries, step, (_entry, apply) => apply());
    },
  });
}
