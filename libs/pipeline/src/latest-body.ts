import { type Commit, readTogether, wrap } from '@linepulse/engine';
import type { FeedReview } from '@linepulse/model';
import type { Broker } from './broker.ts';
import type { FeedRef, NetworkKeys } from './keys.ts';

// The pipeline carries only a trip's next stop. Its later ones stay in the feed's last accepted body, which any
// process can fetch when somebody asks for them.

/** In the feed's source hash: the snapshot time of the body. */
const TIME_FIELD = 'body-time';

/** Keeps a body, as it came or gzipped, if its review has counted trip updates. */
export function keepLatestBody(
  commit: Commit,
  keys: NetworkKeys,
  feed: string,
  time: number,
  review: Pick<FeedReview, 'content'> | undefined,
  body: Buffer,
) {
  if (!review?.content?.trip.count)
    return commit.add('DEL', keys.body(feed)).add('HDEL', keys.source(feed), TIME_FIELD);
  const [inline, blob] = wrap(commit, keys.blobs, body);
  if (blob) commit.rename(blob, keys.body(feed));
  else commit.add('SET', keys.body(feed), inline);
  return commit.add('HSET', keys.source(feed), TIME_FIELD, time);
}

/** Null if the feed has no body. */
export async function latestBodyTime(broker: Broker, { network, feed }: FeedRef): Promise<number | null> {
  const time = await broker.redis.hget(broker.keys(network).source(feed), TIME_FIELD);
  return time === null ? null : Number(time);
}

export async function readLatestBody(broker: Broker, { network, feed }: FeedRef) {
  const keys = broker.keys(network);
  const [time, body] = await readTogether<[string | null, Buffer | null]>(broker.redis, (reads) => {
    reads.hget(keys.source(feed), TIME_FIELD).getBuffer(keys.body(feed));
  });
  return time === null || body === null ? null : { time: Number(time), body };
}
