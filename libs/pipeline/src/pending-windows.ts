import { at } from '@linepulse/base';
import { compressedJson } from '@linepulse/codecs';
import { Commit, readTogether, restoreTables, type StoredTable, sizeOf } from '@linepulse/engine';
import { heldSamples, newSamplerState, type Samples } from '@linepulse/statistics/windows';
import type { Broker } from './broker.ts';
import type { NetworkKeys } from './keys.ts';
import { compareEntryIds, OFFSET, Offsets } from './offsets.ts';
import { MARKS, markField, marksKey, type PendingWindow, parseMarks, samplesKey } from './window-marks.ts';

const codec = compressedJson<Samples>();

/** Adds a shard's samples to their window, in the shard's own commit. */
export function appendSamples(
  commit: Commit,
  keys: NetworkKeys,
  samples: Samples,
  step: { feed: string; shard: number; entryId: string; nowMs: number; closes: boolean },
): void {
  const window = { feed: step.feed, start: samples.start };
  commit.add('HSET', marksKey(keys), markField(window, 'touched'), `${step.nowMs} ${step.entryId} ${step.shard}`);
  if (step.closes) commit.add('HSET', marksKey(keys), markField(window, 'closed'), step.entryId);
  if (!step.closes && samples.runs.length === 0) return;
  const bytes = codec.encode(samples);
  commit.add('RPUSH', samplesKey(keys, window), bytes);
  commit.add('HINCRBY', keys.offsets, OFFSET.waitingBytes('rows'), bytes.length);
}

export async function listPendingWindows(broker: Broker, network: string): Promise<PendingWindow[]> {
  return parseMarks(await broker.redis.hgetall(marksKey(broker.keys(network))));
}

export const isWhole = ({ closedAt }: PendingWindow, offsets: Offsets): boolean =>
  closedAt !== null && compareEntryIds(closedAt, offsets.readByAllShards ?? '0-0') <= 0;

/** Whether its feed has given nothing for a window's length. What has yet to be read is not silence. */
export const isSilent = (window: PendingWindow, offsets: Offsets, nowMs: number, windowSeconds: number): boolean =>
  nowMs - window.touchedAtMs >= windowSeconds * 1000 &&
  offsets.shardsWithWork.length === 0 &&
  !offsets.feedsWithWork.includes(window.feed);

export interface PendingSamples extends PendingWindow, Samples {
  /** Whether it is closed, and every shard has reported. */
  isWhole: boolean;
  bytes: number;
}

/** All samples so far of some pending windows, read at one instant. One that has since been stored is left out. */
export async function readPendingSamples(
  broker: Broker,
  network: string,
  wanted: PendingWindow[],
): Promise<PendingSamples[]> {
  if (wanted.length === 0) return [];
  const keys = broker.keys(network);
  const before = await Offsets.read(broker, network);
  // A shard holds back the samples of a window until it has closed it.
  const shards = wanted.every((window) => isWhole(window, before)) ? [] : before.shards;
  const tables = Object.keys(newSamplerState());
  type Replies = [StoredTable, StoredTable, ...(StoredTable | Buffer[])[]];
  const [fields, marks, ...rest] = await readTogether<Replies>(broker.redis, (reads) => {
    reads.hgetall(keys.offsets).hgetall(marksKey(keys));
    for (const window of wanted) reads.lrangeBuffer(samplesKey(keys, window), 0, -1);
    for (const shard of shards) for (const table of tables) reads.hgetall(keys.shardTable(shard, table));
  });
  const offsets = new Offsets(fields);
  if (offsets.shardCount !== before.shardCount) return readPendingSamples(broker, network, wanted);

  const lists = rest.splice(0, wanted.length) as Buffer[][];
  const states = shards.map(() => restoreTables(newSamplerState(), rest.splice(0, tables.length) as StoredTable[]));
  const current = new Map(parseMarks(marks).map((window) => [samplesKey(keys, window), window]));
  return wanted.flatMap((name, index) => {
    const window = current.get(samplesKey(keys, name));
    const chunks = at(lists, index);
    const held = states.flatMap((state) => heldSamples(state, name.feed) ?? []);
    const parts = [...chunks.map(codec.decode), ...held.filter(({ start }) => start === name.start)];
    if (!window || parts.length === 0) return [];
    return {
      ...window,
      seconds: at(parts, 0).seconds,
      snapshots: parts.reduce((most, { snapshots }) => Math.max(most, snapshots), 0),
      runs: parts.flatMap(({ runs }) => runs),
      isWhole: isWhole(window, offsets),
      bytes: sizeOf(chunks),
    };
  });
}

/**
 * Notes that the database has the feeds' parts of a window as they were read, and drops those that are no longer
 * needed. All go in one step: a part left behind would be stored again with the trips that another had taken from it.
 */
export async function markStored(broker: Broker, network: string, parts: PendingSamples[], dropWhole: boolean) {
  if (parts.length === 0) return;
  const keys = broker.keys(network);
  const commit = new Commit();
  for (const part of parts) {
    commit.expect(marksKey(keys), markField(part, 'touched'), part.touched);
    if (dropWhole && part.isWhole) {
      commit.add('HDEL', marksKey(keys), ...MARKS.map((mark) => markField(part, mark)));
      commit.add('DEL', samplesKey(keys, part)).add('HINCRBY', keys.offsets, OFFSET.waitingBytes('rows'), -part.bytes);
    } else {
      commit.add('HSET', marksKey(keys), markField(part, 'stored'), `${part.snapshots} ${part.touched}`);
    }
  }
  await commit.run(broker.redis);
}
