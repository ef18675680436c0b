import { type RedisClient, script } from '@linepulse/engine';

// ARGV: the milliseconds that have passed. BullMQ keeps its locks by the system clock, so they are left alone.
const shortenLives = script<null>(`
for _, key in ipairs(redis.call('KEYS', '*')) do
  local leftMs = redis.call('PTTL', key)
  if leftMs > 0 and not string.find(key, '{queue:', 1, true) then redis.call('PEXPIRE', key, leftMs - ARGV[1]) end
end`);

/** Redis cannot be given a clock, so its keys' lives are shortened instead. */
export const ageKeys = (redis: RedisClient, ms: number): Promise<null> => shortenLives(redis, [], [ms]);

/** What the data takes, without the buffers of clients, which come and go. */
export async function redisBytes(redis: RedisClient): Promise<number> {
  return Number(/^used_memory_dataset:(\d+)/m.exec(await redis.info('memory'))?.[1]);
}
