import { compressedJson } from '@linepulse/codecs';
import { restoreTables } from '@linepulse/engine';
import { type Broker, bulkWriter, type DifferStage, type FeedRef, type Statistic } from '@linepulse/pipeline';
import { closeQuality, measureDiffs, measureQuality, newQualityState, type QualityState } from './core/measure.ts';
import type { FeedQualityHour } from './core/tally.ts';
import { deleteQuality, storeQuality } from './store.ts';

const writer = bulkWriter<FeedQualityHour[]>({
  kind: 'quality',
  // An hour is sent once, when it is over.
  spanSeconds: 1,
  maxBytes: 2 ** 20,
  codec: compressedJson(),
  count: (hours) => hours.length,
  store: ({ db, clock }, network, loads) => storeQuality(db, network, loads.flat(), clock()),
});

const inDiffer: DifferStage<QualityState> = {
  tables: newQualityState,
  begin(state, { feed, entry, published, output }) {
    const { message } = entry;
    const closed =
      message.type === 'end' ? closeQuality(state) : measureQuality(state, published, { ...entry, ...message });
    if (closed) writer.send(output, closed.start, [{ ...closed, feed }]);
    return (diffs) => measureDiffs(state, 'snapshot' in message ? published : null, diffs);
  },
};

export const QUALITY: Statistic = {
  name: 'quality',
  inDiffer,
  writer,
  history: [{ retention: 'hourlySeconds', deleteSome: deleteQuality }],
};

/** The hour that the feed is in, if it has begun one. */
export async function readOpenQuality(broker: Broker, { network, feed }: FeedRef): Promise<FeedQualityHour[]> {
  const stored = await broker.redis.hgetall(broker.keys(network).differTable(feed, 'quality'));
  return [...restoreTables(newQualityState(), [stored]).quality].map(([, hour]) => ({ ...hour, feed }));
}
