import { at } from '@linepulse/base';
import { compressedJson } from '@linepulse/codecs';
import {
  batchesIn,
  compareEntryIds,
  entryOf,
  type Load,
  loadOf,
  type OutboxBatch,
  readTogether,
  restoreTables,
  type StoredTable,
  type XrangeEntry,
} from '@linepulse/engine';
import { byFeedOrder } from '@linepulse/model';
import { type Broker, feedOrderOf, Offsets, outboxOf, type Runtime } from '@linepulse/pipeline';
import { heldSamples, newSamplerState, type Samples } from './core/sampler.ts';

export const KIND = 'windows';
export const SAMPLES = compressedJson<Samples>();

/** A window of one feed whose samples are still in the outbox, where it is one batch. */
export interface PendingWindow extends OutboxBatch {
  feed: string;
  start: number;
  /** The change entry that closed it. Its samples are whole once every shard has read that far. */
  closedAt: string | null;
  /** Whether the database has it as it stands. */
  isStored: boolean;
  /** How many snapshots it had when it was last stored. */
  storedSnapshots: number;
}

/** Oldest first. */
export const pendingWindows = (batches: OutboxBatch[]): PendingWindow[] =>
  batches
    .filter(({ kind }) => kind === KIND)
    .map((batch) => {
      const [start, feed = ''] = batch.name.split(' ');
      const { closed: closedAt = null, stored = '0' } = batch.marks;
      const isStored = stored.endsWith(` ${batch.version}`);
      const storedSnapshots = Number.parseInt(stored, 10);
      return { feed, start: Number(start), closedAt, isStored, storedSnapshots, ...batch };
    })
    .sort((a, b) => a.start - b.start);

export const listPendingWindows = async (broker: Broker, network: string): Promise<PendingWindow[]> =>
  pendingWindows(await outboxOf(broker, network).list());

export const isWhole = ({ closedAt }: PendingWindow, offsets: Offsets): boolean =>
  closedAt !== null && compareEntryIds(closedAt, offsets.readByAllShards ?? '0-0') <= 0;

/** Whether its feed has given nothing for a window's length. What has yet to be read is not silence. */
export const isSilent = (window: PendingWindow, offsets: Offsets, { clock, config }: Runtime): boolean =>
  clock() - window.touchedAtMs >= config.pipeline.windowSeconds * 1000 &&
  offsets.shardsWithWork.length === 0 &&
  !offsets.feedsWithWork.includes(window.feed);

export interface PendingSamples extends PendingWindow, Samples {
  /** Whether it is closed, and every shard has reported. */
  isWhole: boolean;
  /** Whether more snapshots are expected in it. */
  partial: boolean;
  loads: Load[];
}

/**
 * All samples so far of some pending windows, read at one instant. One that has since been stored is left out. They
 * come in the order of their feeds, which decides where a trip counts when two give it a delay.
 */
export async function readSamples(
  runtime: Runtime,
  network: string,
  wanted: PendingWindow[],
): Promise<PendingSamples[]> {
  if (wanted.length === 0) return [];
  const { broker } = runtime;
  const [keys, outbox] = [broker.keys(network), outboxOf(broker, network)];
  const before = await Offsets.read(broker, network);
  // A shard holds back the samples of a window until it has closed it.
  const shards = wanted.every((window) => isWhole(window, before)) ? [] : before.shards;
  const tables = Object.keys(newSamplerState());
  const [fields, marks, ...rest] = await readTogether<[StoredTable, StoredTable, ...unknown[]]>(
    broker.redis,
    (reads) => {
      reads.hgetall(keys.offsets).hgetall(outbox.key);
      for (const window of wanted) reads.xrangeBuffer(outbox.keyOf(window), '-', '+');
      for (const shard of shards) for (const table of tables) reads.hgetall(keys.shardTable(shard, table));
    },
  );
  const offsets = new Offsets(fields);
  if (offsets.shardCount !== before.shardCount) return readSamples(runtime, network, wanted);

  const streams = rest.splice(0, wanted.length) as XrangeEntry[][];
  const states = shards.map(() => restoreTables(newSamplerState(), rest.splice(0, tables.length) as StoredTable[]));
  const current = new Map(pendingWindows(batchesIn(marks)).map((window) => [window.name, window]));
  const inOrder = byFeedOrder(feedOrderOf(runtime, network));
  return wanted
    .flatMap(({ name, feed, start }, index) => {
      const window = current.get(name);
      const loads = at(streams, index).map(entryOf).map(loadOf);
      const held = states.flatMap((state) => heldSamples(state, feed) ?? []).filter((one) => one.start === start);
      const parts = [...loads.map(({ bytes }) => SAMPLES.decode(bytes)), ...held];
      if (!window || parts.length === 0) return [];
      return {
        ...window,
        seconds: at(parts, 0).seconds,
        snapshots: parts.reduce((most, { snapshots }) => Math.max(most, snapshots), 0),
        runs: parts.flatMap(({ runs }) => runs),
        isWhole: isWhole(window, offsets),
        partial: !isWhole(window, offsets) && !isSilent(window, offsets, runtime),
        loads,
      };
    })
    .sort((a, b) => inOrder(a.feed, b.feed));
}
