import { getOrCreate, range, type Tables } from '@linepulse/base';
import { Commit, readTogether } from '@linepulse/engine';
import { partitionOfRecord, shardOf } from '@linepulse/model';
import { OFFSET, Offsets, type Runtime } from '@linepulse/pipeline';
import { storedShard } from '../shard.ts';

/** Holds the differs back, so that the shards run out of work and their state can be dealt out again. */
export async function beginResharding({ broker }: Runtime, network: string, shardCount: number): Promise<void> {
  const key = broker.keys(network).offsets;
  const current = (await Offsets.read(broker, network)).shardCount;
  if (current === 0 || current === shardCount) return;
  const commit = new Commit().expect(key, OFFSET.shardCount, String(current));
  await commit.add('HSETNX', key, OFFSET.nextShardCount, shardCount).run(broker.redis);
}

/** Once every shard has read every change, moves each record to its new shard in one step. Nothing is lost. */
export async function finishResharding(runtime: Runtime, network: string): Promise<void> {
  const { broker, log } = runtime;
  const keys = broker.keys(network);
  const offsets = await Offsets.read(broker, network);
  const nextCount = offsets.count(OFFSET.nextShardCount);
  const cursor = offsets.readByAllShards;
  if (nextCount === 0 || cursor === null || offsets.shardsWithWork.length > 0) return;

  const commit = new Commit()
    .expect(keys.offsets, OFFSET.nextShardCount, String(nextCount))
    .expect(keys.offsets, OFFSET.shardCount, String(offsets.shardCount))
    .expect(keys.offsets, OFFSET.shardCursor(0), cursor);
  const states: Tables[] = [];
  for (const shard of offsets.shards) {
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
  const oldFields = offsets.shards.flatMap((shard) => [OFFSET.shardCursor(shard), OFFSET.unreadEntries(shard)]);
  const newCursors = range(nextCount).flatMap((shard) => [OFFSET.shardCursor(shard), cursor]);
  commit.add('HDEL', keys.offsets, OFFSET.nextShardCount, ...oldFields);
  commit.add('HSET', keys.offsets, OFFSET.shardCount, nextCount, ...newCursors);
  if (!(await commit.run(broker.redis))) return;
  log.info({ network }, `Went from ${offsets.shardCount} shards to ${nextCount}`);
  await broker.nudge(
    'diff',
    offsets.feedsWithWork.map((feed) => ({ network, feed })),
  );
}

/** By table, the records of all shards as they are stored. */
function joinTables(states: Tables[]): Map<string, Map<string, string>> {
  const tables = new Map<string, Map<string, string>>();
  for (const [table, records] of states.flatMap(Object.entries<Tables[string]>)) {
    const joined = getOrCreate(tables, table, () => new Map());
    for (const [key, stored] of records.storedTable()) joined.set(key, stored);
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
