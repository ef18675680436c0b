import { getOrCreate, partitionOfRecord, range, shardOf, type Tables } from '@linepulse/model';
import { Commit, LEDGER, Ledger, readTogether } from '@linepulse/queues';
import type { Runtime } from '@linepulse/runtime';
import { storedShard } from '../shard-state.ts';

/** Holds the differs back, so that the shards run out of work and their state can be dealt out again. */
export async function beginResharding({ broker }: Runtime, network: string, shardCount: number): Promise<void> {
  const key = broker.keys(network).ledger;
  const current = (await Ledger.read(broker, network)).shardCount;
  if (current === 0 || current === shardCount) return;
  const commit = new Commit().expect(key, LEDGER.shardCount, String(current));
  await commit.add('HSETNX', key, LEDGER.nextShardCount, shardCount).run(broker.redis);
}

/** Once every shard has read every change, moves each record to its new shard in one step. Nothing is lost. */
export async function finishResharding(runtime: Runtime, network: string): Promise<void> {
  const { broker, log } = runtime;
  const keys = broker.keys(network);
  const ledger = await Ledger.read(broker, network);
  const nextCount = ledger.count(LEDGER.nextShardCount);
  const cursor = ledger.readByAllShards;
  if (nextCount === 0 || cursor === null || ledger.shardsWithWork.length > 0) return;

  const commit = new Commit()
    .expect(keys.ledger, LEDGER.nextShardCount, String(nextCount))
    .expect(keys.ledger, LEDGER.shardCount, String(ledger.shardCount))
    .expect(keys.ledger, LEDGER.shardCursor(0), cursor);
  const states: Tables[] = [];
  for (const shard of ledger.shards) {
    const stored = storedShard(runtime, { network, shard });
    const { state } = await stored.restore(await readTogether(broker.redis, (reads) => stored.read(reads)));
    states.push(state);
    for (const key of stored.keys) commit.add('DEL', key);
  }
  for (const [table, records] of joinTables(states)) {
    for (const [shard, fields] of deal(records, nextCount).entries()) {
      commit.addChunked('HSET', keys.shardTable(shard, table), fields);
    }
  }
  const oldFields = ledger.shards.flatMap((shard) => [LEDGER.shardCursor(shard), LEDGER.unreadEntries(shard)]);
  const newCursors = range(nextCount).flatMap((shard) => [LEDGER.shardCursor(shard), cursor]);
  commit.add('HDEL', keys.ledger, LEDGER.nextShardCount, ...oldFields);
  commit.add('HSET', keys.ledger, LEDGER.shardCount, nextCount, ...newCursors);
  if (await commit.run(broker.redis)) log.info({ network }, `Went from ${ledger.shardCount} shards to ${nextCount}`);
}

/** By table, the records of all shards as they are stored. */
function joinTables(states: Tables[]): Map<string, Map<string, string>> {
  const tables = new Map<string, Map<string, string>>();
  for (const [table, records] of states.flatMap(Object.entries<Tables[string]>)) {
    const joined = getOrCreate(tables, table, () => new Map());
    for (const [key] of records) joined.set(key, records.stored(key) ?? '');
  }
  return tables;
}

/** For each shard, its records' keys and values in turn. */
function deal(records: Map<string, string>, shardCount: number): string[][] {
  const shards = range(shardCount).map((): string[] => []);
  for (const [key, value] of records) {
    const partition = partitionOfRecord(key);
    if (partition === null) for (const fields of shards) fields.push(key, value);
    else shards[shardOf(partition, shardCount)]?.push(key, value);
  }
  return shards;
}
