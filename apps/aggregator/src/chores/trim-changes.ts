import { script } from '@linepulse/engine';
import type { Offsets, Runtime } from '@linepulse/pipeline';

// Consumers are promised five minutes. The rest allows for clocks that differ between machines.
const KEEP_MS = 6 * 60_000;

// KEYS: the stream, and when each of its entries was first seen to be read.
// ARGV: the last entry that all shards have read, if any; the time; the time before which entries may go.
const markAndTrim = script<null>(`
if ARGV[1] ~= '' then redis.call('ZADD', KEYS[2], 'NX', ARGV[2], ARGV[1]) end
local oldestKept = redis.call('ZREVRANGEBYSCORE', KEYS[2], ARGV[3], '-inf', 'LIMIT', 0, 1)[1]
if not oldestKept then return end
redis.call('XTRIM', KEYS[1], 'MINID', oldestKept)
redis.call('ZREMRANGEBYSCORE', KEYS[2], '-inf', ARGV[3])`);

/**
 * Notes how far every shard has read, and trims the stream up to where they were some minutes ago. The entry at
 * that place stays, however old, since it is where a consumer of a quiet stream would resume.
 */
export async function trimChanges({ broker, clock }: Runtime, network: string, offsets: Offsets): Promise<void> {
  const keys = broker.keys(network);
  const args = [offsets.readByAllShards ?? '', clock(), clock() - KEEP_MS];
  await markAndTrim(broker.redis, [keys.changes, keys.named('changes:read-at')], args);
}
