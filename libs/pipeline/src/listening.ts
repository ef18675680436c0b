import type { Commit } from '@linepulse/engine';
import type { Broker } from './broker.ts';
import { type Gap, gapsBetween, type Listening } from './health/core/gaps.ts';
import type { FeedRef, NetworkKeys } from './keys.ts';

// A source that is killed cannot say what it missed. So each notes how far it has listened, in the commit that stores
// what it heard, and a gap is whatever lies between those stretches.

const STRETCHES_KEPT = 1_000;

/** A later note of the same stretch lengthens it. */
export function noteListening(commit: Commit, keys: NetworkKeys, feed: string, { untilMs, ...start }: Listening): void {
  const key = keys.listening(feed);
  commit.add('ZADD', key, 'GT', untilMs, JSON.stringify([start.topic, start.sinceMs, start.after]));
  commit.add('ZREMRANGEBYRANK', key, 0, -STRETCHES_KEPT - 1);
}

/** The gaps between a feed's latest stretches, oldest first. One that has not ended is not among them. */
export async function readGaps(broker: Broker, { network, feed }: FeedRef, stretches = STRETCHES_KEPT): Promise<Gap[]> {
  const reply = await broker.redis.zrevrange(broker.keys(network).listening(feed), 0, stretches - 1, 'WITHSCORES');
  return gapsBetween(
    reply.flatMap((json, index) => {
      if (index % 2 === 1) return [];
      const [topic, sinceMs, after] = JSON.parse(json);
      return { topic, sinceMs, after, untilMs: Number(reply[index + 1]) };
    }),
  );
}
