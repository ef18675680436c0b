import { getOrCreate } from '@linepulse/base';
import { compareEntryIds } from '@linepulse/engine';
import { LRUCache } from 'lru-cache';
import type { Broker } from './broker.ts';
import { readStorageFact } from './storage-status.ts';

export const STAGES = ['inbox', 'changes', 'rows'] as const;
export type Stage = (typeof STAGES)[number];

/** The fields of a network's offsets. Each changes in the same commit as the work that it counts. */
export const OFFSET = {
  shardCount: 'shards',
  /** Set while the shard count is changing. Differs hold back meanwhile. */
  nextShardCount: 'next-shards',
  inboxEntries: (feed: string) => `inbox:${feed}`,
  differCursor: (feed: string) => `differ-cursor:${feed}`,
  /** The feed's own time, as far as its differ has come. */
  differTime: (feed: string) => `differ-time:${feed}`,
  /** Set while a feed's last message was its end. */
  hasEnded: (feed: string) => `ended:${feed}`,
  /** The inbox entry that retired a feed. */
  retiredAt: (feed: string) => `retired:${feed}`,
  unreadEntries: (shard: number) => `unread:${shard}`,
  shardCursor: (shard: number) => `shard-cursor:${shard}`,
  waitingBytes: (stage: Stage) => `bytes:${stage}`,
};

/** With this much of one network waiting in Redis, its sources pause. */
const MAX_BACKLOG_BYTES = 512 * 2 ** 20;

/** With more feeds than this, each step would spend more on reading the offsets of all the others than on its work. */
export const MANY_FEEDS = 20;
const RECENT = { max: 1_000, ttl: 1_000 };
const recentReadings = new WeakMap<Broker, LRUCache<string, Offsets>>();

/** How far each actor of a network has come, and what waits for it. */
export class Offsets {
  #feeds: string[] | undefined;
  #earliestTime: number | undefined;

  /** @param others an earlier reading, for the fields that are not given */
  constructor(
    private readonly fields: Record<string, string | null>,
    private readonly others?: Offsets,
  ) {}

  static async read(broker: Broker, network: string): Promise<Offsets> {
    return new Offsets(await broker.redis.hgetall(broker.keys(network).offsets));
  }

  /** For an actor's step. In a network of many feeds, all but the given fields and the shard counts may be a second old. */
  static async readOwn(broker: Broker, network: string, own: string[]): Promise<Offsets> {
    const readings = getOrCreate(recentReadings, broker, () => new LRUCache<string, Offsets>(RECENT));
    const recent = readings.get(network);
    if (!recent) {
      const offsets = await Offsets.read(broker, network);
      if (offsets.feeds.length > MANY_FEEDS) readings.set(network, offsets);
      return offsets;
    }
    const fields = [OFFSET.shardCount, OFFSET.nextShardCount, ...own];
    const values = await broker.redis.hmget(broker.keys(network).offsets, ...fields);
    return new Offsets(Object.fromEntries(fields.map((field, index) => [field, values[index] ?? null])), recent);
  }

  /** Zero until the network's first publication. */
  get shardCount(): number {
    return this.count(OFFSET.shardCount);
  }

  get shards(): number[] {
    return Array.from({ length: this.shardCount }, (_, shard) => shard);
  }

  /** Every feed that has ever been read and was not retired since. */
  get feeds(): string[] {
    const start = OFFSET.inboxEntries('');
    this.#feeds ??=
      this.others?.feeds ??
      Object.keys(this.fields)
        .filter((field) => field.startsWith(start))
        .map((field) => field.slice(start.length));
    return this.#feeds;
  }

  /** Every feed's differ has come at least this far. */
  get earliestTime(): number {
    this.#earliestTime ??=
      this.others?.earliestTime ?? Math.min(...this.feeds.map((feed) => this.count(OFFSET.differTime(feed))));
    return this.#earliestTime;
  }

  get feedsWithWork(): string[] {
    return this.feeds.filter((feed) => this.count(OFFSET.inboxEntries(feed)) > 0);
  }

  get shardsWithWork(): number[] {
    return this.shards.filter((shard) => this.count(OFFSET.unreadEntries(shard)) > 0);
  }

  /** The last change entry that every shard has read, or null if one has read none. */
  get readByAllShards(): string | null {
    const cursors = this.shards.map((shard) => this.text(OFFSET.shardCursor(shard)));
    if (!cursors.every((cursor) => cursor !== null)) return null;
    return cursors.sort(compareEntryIds)[0] ?? null;
  }

  text(field: string): string | null {
    const value = this.fields[field];
    return value === undefined ? (this.others?.text(field) ?? null) : value;
  }

  count(field: string): number {
    return Number(this.text(field) ?? 0);
  }
}

/** Whether a network's sources should pause: for the workers behind them, or for room on the disk. */
export async function isBacklogged(broker: Broker, network: string): Promise<boolean> {
  const [bytes, diskPause] = await Promise.all([
    broker.redis.hmget(broker.keys(network).offsets, ...STAGES.map(OFFSET.waitingBytes)),
    readStorageFact(broker, 'diskPause'),
  ]);
  return diskPause !== null || bytes.reduce((sum, stage) => sum + Number(stage), 0) >= MAX_BACKLOG_BYTES;
}
