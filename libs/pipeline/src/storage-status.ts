import type { Broker } from './broker.ts';

/** How the data directory stands. A fact is null while there is nothing to say. */
export interface StorageStatus {
  /** Every source is paused, because the disk of the embedded services is nearly full. */
  diskPause: { freeBytes: number; neededBytes: number; sinceMs: number } | null;
  /** `near` has dropped nothing yet, `dropping` gives up positions and raw bodies, and `passed` has none left to give. */
  cap: { state: 'near' | 'dropping' | 'passed'; usedBytes: number; capBytes: number } | null;
}

/** A fact lapses unless it is told again, so none outlives the process that found it. */
const LASTS_SECONDS = { diskPause: 30, cap: 600 };

const keyOf = (broker: Broker, fact: keyof StorageStatus) => `${broker.prefix}:storage:${fact}`;

export async function writeStorageFact<Fact extends keyof StorageStatus>(
  broker: Broker,
  fact: Fact,
  value: StorageStatus[Fact],
): Promise<void> {
  const key = keyOf(broker, fact);
  await (value ? broker.redis.set(key, JSON.stringify(value), 'EX', LASTS_SECONDS[fact]) : broker.redis.del(key));
}

export async function readStorageFact<Fact extends keyof StorageStatus>(
  broker: Broker,
  fact: Fact,
): Promise<StorageStatus[Fact]> {
  return JSON.parse((await broker.redis.get(keyOf(broker, fact))) ?? 'null');
}
