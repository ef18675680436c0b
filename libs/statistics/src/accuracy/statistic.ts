import { compressedJson } from '@linepulse/codecs';
import { MINUTE } from '@linepulse/model';
import { newObserverState, observeOnce } from '@linepulse/observing';
import { bulkWriter, type ShardStage, type Statistic } from '@linepulse/pipeline';
import { gather } from './core/gather.ts';
import { scoreTrips, timetablesScored } from './core/score.ts';
import { newAccuracyState } from './core/state.ts';
import { sweep } from './core/sweep.ts';
import { type AccuracyBatch, deleteAccuracyDay, storeAccuracy } from './store/write.ts';

const writer = bulkWriter<AccuracyBatch>({
  kind: 'accuracy',
  // Every trip of a line in an hour adds to the same rows. A question stores what is waiting.
  spanSeconds: 15 * MINUTE,
  maxBytes: 2 ** 21,
  codec: compressedJson(),
  count: ({ scores, progress }) => scores.length + Number(progress !== null),
  store: ({ db, clock }, network, loads) => storeAccuracy(db, network, loads, clock()),
});

const tables = () => ({ ...newObserverState(), ...newAccuracyState() });

const inShard: ShardStage<ReturnType<typeof tables>> = {
  tables,
  journaled: Object.keys(tables()),
  begin: (state, { runtime, shard, inUse, timeZone, output }) => ({
    async take(entry) {
      if (runtime.config.retention.visitsSeconds === 0) return;
      const records = await observeOnce(state, entry, { inUse, timeZone }, runtime.timetables);
      gather(state, entry.feed, entry, records, inUse);
      const swept = sweep(state, entry.feed, entry);
      if (!swept) return;
      const named = await runtime.timetables.stillStored(timetablesScored(swept));
      const scores = scoreTrips(swept, { inUse, byId: new Map(named.map((one) => [one.id, one])), timeZone });
      // Every shard hears of every snapshot, so one speaks for all.
      writer.send(output, entry.time, { scores, progress: shard === 0 ? swept.progress : null });
    },
  }),
};

export const ACCURACY: Statistic = {
  name: 'accuracy',
  inShard,
  writer,
  history: [{ retention: 'visitsSeconds', deleteSome: deleteAccuracyDay }],
};
