import { Ledger } from '@linepulse/queues';
import type { Runtime } from '@linepulse/runtime';

// Consumers are promised five minutes. The rest allows for clocks that differ between machines.
const KEEP_MS = 6 * 60_000;

/**
 * Notes how far every shard has read, and trims the stream up to where they were some minutes ago. The entry at
 * that place stays, however old, since it is where a consumer of a quiet stream would resume.
 */
export async function trimChanges({ broker, clock }: Runtime, network: string): Promise<void> {
  const keys = broker.keys(network);
  const marks = keys.named('changes:read-at');
  const readByAll = (await Ledger.read(broker, network)).readByAllShards;
  if (readByAll) await broker.redis.zadd(marks, 'NX', clock(), readByAll);
  const horizonMs = clock() - KEEP_MS;
  const [oldestKept] = await broker.redis.zrevrangebyscore(marks, horizonMs, '-inf', 'LIMIT', 0, 1);
  if (!oldestKept) return;
  await broker.redis.xtrim(keys.changes, 'MINID', oldestKept);
  await broker.redis.zremrangebyscore(marks, '-inf', horizonMs);
}
