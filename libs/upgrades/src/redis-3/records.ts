import { at, range, SHAPE_KEY } from '@linepulse/base';
import { compressed, labelOf, shapeOf } from '@linepulse/codecs';
import { Commit, compareEntryIds, type RedisClient, readStream } from '@linepulse/engine';
import type { FieldList } from '@linepulse/model';
import { BATCH, DIFFER_TABLES, SHARD_TABLES, upgradeMessage } from './released-fields.ts';

// Format 3 stored fields by position alone. Its bytes stay, and gain the label that names them. What has one is left.

const brotli = compressed<Buffer>({ encode: (bytes) => bytes, decode: (bytes) => bytes });

function upgradeBatch(stored: Buffer): Buffer {
  const [bytes, label] = [brotli.decode(stored), Buffer.from(labelOf(BATCH))];
  return label.equals(bytes.subarray(0, label.length)) ? stored : brotli.encode(Buffer.concat([label, bytes]));
}

/** Makes a network's tables, journals, inboxes and change stream readable. It may be killed and run again. */
export async function upgradeRecords(
  redis: RedisClient,
  base: string,
  { feeds, shardCount }: { feeds: readonly string[]; shardCount: number },
): Promise<void> {
  const offsets = `${base}:offsets`;

  async function labelTables(prefix: string, tables: FieldList): Promise<void> {
    for (const [table, record] of Object.entries(tables)) {
      const key = `${prefix}:${table}`;
      if (await redis.exists(key)) await redis.hsetnx(key, SHAPE_KEY, JSON.stringify(shapeOf(record)));
    }
  }

  async function upgradeBlob(key: string, counter?: string): Promise<void> {
    const bytes = await redis.getBuffer(key);
    if (!bytes) return;
    const upgraded = upgradeMessage(bytes);
    const commit = new Commit().add('SET', key, upgraded);
    if (counter) commit.add('HINCRBY', offsets, counter, upgraded.length - bytes.length);
    await commit.run(redis);
  }

  /** An entry is a line of JSON, with a note and the lengths of its parts, and then the parts. */
  async function upgradeJournal(key: string, upgrade: (part: Buffer, index: number) => Buffer): Promise<void> {
    for (const [step, entry] of (await redis.lrangeBuffer(key, 0, -1)).entries()) {
      let end = entry.indexOf('\n') + 1;
      const [note, lengths]: [unknown, number[]] = JSON.parse(entry.toString('utf8', 0, end));
      const parts = lengths.map((length, index) => {
        end += length;
        return upgrade(entry.subarray(end - length, end), index);
      });
      const head = Buffer.from(`${JSON.stringify([note, parts.map(({ length }) => length)])}\n`);
      await redis.lset(key, step, Buffer.concat([head, ...parts]));
      await upgradeBlob(`${key}:${step}`);
    }
  }

  /** Entries cannot be edited, so a copy takes the stream's place. `rewrite` gives fields, and how much more waits. */
  async function upgradeStream(key: string, counter: string, rewrite: Rewrite): Promise<void> {
    const copy = `${key}:upgrading`;
    await redis.del(copy);
    let [last, addedBytes] = ['0', 0];
    for (
      let entries = await readStream(redis, key, last);
      entries.length > 0;
      entries = await readStream(redis, key, last)
    ) {
      for (const { id, values } of entries) {
        const [fields, moreBytes] = await rewrite(id, values);
        await redis.xadd(copy, id, ...fields);
        [last, addedBytes] = [id, addedBytes + moreBytes];
      }
    }
    // Both streams lose entries only at their head, so the copy's next id still comes after every cursor.
    if (last !== '0') await new Commit().rename(copy, key).add('HINCRBY', offsets, counter, addedBytes).run(redis);
  }

  for (const feed of feeds) {
    await labelTables(`${base}:feed:${feed}:differ`, DIFFER_TABLES);
    await upgradeJournal(`${base}:feed:${feed}:journal`, upgradeMessage);
    await upgradeStream(`${base}:feed:${feed}:inbox`, 'bytes:inbox', async (_, values) => {
      const [inline, blob] = [at(values, 1), String(values[2])];
      if (blob) await upgradeBlob(blob, 'bytes:inbox');
      const message = blob ? inline : upgradeMessage(inline);
      return [['header', at(values, 0), 'message', message, 'blob', blob], message.length - inline.length];
    });
  }
  for (const shard of range(shardCount)) {
    // The differs follow the vehicles now, each from its next fix.
    await redis.del(`${base}:shard:${shard}:tracks`, `${base}:shard:${shard}:lastRuns`);
    await labelTables(`${base}:shard:${shard}`, SHARD_TABLES);
    await upgradeJournal(`${base}:shard:${shard}:journal`, (part, index) => (index % 2 ? upgradeBatch(part) : part));
  }
  const cursors = await redis.hgetall(offsets);
  await upgradeStream(`${base}:changes`, 'bytes:changes', async (id, values) => {
    let unreadBytes = 0;
    const batches = values.slice(1).flatMap((stored, shard) => {
      const batch = upgradeBatch(stored);
      const isUnread = shard < shardCount && compareEntryIds(id, cursors[`shard-cursor:${shard}`] ?? '0') > 0;
      if (isUnread) unreadBytes += batch.length - stored.length;
      return [String(shard), batch];
    });
    return [['header', at(values, 0), ...batches], unreadBytes];
  });
}

type Rewrite = (id: string, values: Buffer[]) => Promise<[fields: (string | Buffer)[], moreBytes: number]>;
