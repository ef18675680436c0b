import { at, range } from '@linepulse/model';
import { type ChangeEntry, Commit, decodeChanges, type ShardRef, StoredState } from '@linepulse/queues';
import type { Runtime } from '@linepulse/runtime';
import { applyEntries, newShardState, type ShardState } from './statistics/index.ts';

interface ShardNote {
  entryIds: string[];
  /** The timetables that were in use. */
  timetableIds: string[];
}

/** A header and a batch. */
const PARTS_PER_ENTRY = 2;

export const journalEntryOf = (entries: ChangeEntry[], timetables: readonly { id: string }[]) => ({
  note: { entryIds: entries.map(({ id }) => id), timetableIds: timetables.map(({ id }) => id) },
  parts: entries.flatMap(({ encoded }) => encoded),
});

/** A step is repeated by taking it again, with a commit that is never run. */
export function storedShard(runtime: Runtime, ref: ShardRef) {
  const keys = runtime.broker.keys(ref.network);
  return new StoredState<ShardState, ShardNote>(newShardState, (table) => keys.shardTable(ref.shard, table), {
    key: keys.named(`shard:${ref.shard}:journal`),
    covers: ['runs', 'tracks', 'lastRuns', 'feedClocks', 'journeys', 'journeyTrips', 'journeySweeps'],
    async redo(state, { note, parts }) {
      const entries = range(note.entryIds.length).map((index) => ({
        id: at(note.entryIds, index),
        ...decodeChanges(parts.slice(PARTS_PER_ENTRY * index, PARTS_PER_ENTRY * (index + 1))),
      }));
      const inUse = await runtime.timetables.stillStored(note.timetableIds);
      const step = { ...ref, runtime, keys, inUse, commit: new Commit(), wakeWriter() {} };
      await applyEntries(state, entries, step, (_entry, apply) => apply());
    },
  });
}
