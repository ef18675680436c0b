import { localDate, MINUTE } from '@linepulse/model';
import {
  hashOfLine,
  newObserverState,
  newWatchState,
  observeOnce,
  type Stretch,
  unmatchedIn,
  watch,
} from '@linepulse/observing';
import { bulkWriter, type ShardStage, type Statistic } from '@linepulse/pipeline';
import { VISIT_BATCH, type VisitBatch } from './core/batch.ts';
import { storeGaps } from './gaps.ts';
import { deleteObservedDay, storeVisitBatches } from './store/write.ts';

export const visitWriter = bulkWriter<VisitBatch>({
  kind: 'visits',
  // Storing a visit rewrites its trip's whole row, and a trip makes one every minute.
  spanSeconds: 5 * MINUTE,
  embeddedSpanSeconds: 15 * MINUTE,
  // A country's whole span, as a trip that is in two parts is written twice.
  maxBytes: 6 * 2 ** 20,
  // About an hour of a city, so that an import writes most trips once or twice.
  gatheredRows: 80_000,
  codec: VISIT_BATCH,
  count: ({ records, watches }) => records.length + watches.length,
  store: ({ db, stagingDb = db, clock }, network, loads) => storeVisitBatches(stagingDb, network, loads, clock()),
});

const tables = () => ({ ...newObserverState(), ...newWatchState() });

const inShard: ShardStage<ReturnType<typeof tables>> = {
  tables,
  journaled: Object.keys(newObserverState()),
  begin: (state, { runtime, shard, inUse, timeZone, output, isSetAside }) => ({
    async take(entry) {
      const { feed, time } = entry;
      const records = await observeOnce(state, entry, { inUse, timeZone }, runtime.timetables);
      // Every shard hears of every snapshot, so one speaks for all.
      const watched = watch(state, feed, entry);
      const stretch: Stretch | null = isSetAside ? (watched ?? [time - 1, time]) : shard === 0 ? watched : null;
      const unmatched = unmatchedIn(entry);
      const lineHashes = [
        ...new Set([...records.map(({ line }) => hashOfLine(line)), ...unmatched.map(([hash]) => hash)]),
      ];
      if (runtime.config.retention.visitsSeconds === 0 || (!stretch && lineHashes.length === 0)) return;
      visitWriter.send(output, time, {
        records,
        watches: [
          {
            feed,
            date: localDate(time, timeZone),
            stretch,
            lineHashes,
            unmatched,
            ...(isSetAside && { isLost: true }),
          },
        ],
      });
    },
  }),
};

export const VISITS: Statistic = {
  name: 'visits',
  inShard,
  writer: visitWriter,
  history: [{ retention: 'visitsSeconds', deleteSome: deleteObservedDay }],
  upkeep: storeGaps,
};
