import type { ChainableCommander } from 'ioredis';
import type { RedisClient } from './connection.ts';

/** Runs reads on one network's keys at one instant, and gives their replies in order. */
export async function readTogether<Replies extends unknown[]>(
  redis: RedisClient,
  addReads: (reads: ChainableCommander) => void,
): Promise<Replies> {
  const reads = redis.multi();
  addReads(reads);
  const results = (await reads.exec()) ?? [];
  return results.map(([error, reply]) => {
    if (error) throw error;
    return reply;
  }) as Replies;
}
