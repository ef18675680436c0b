import { randomUUID } from 'node:crypto';
import { at, getOrCreate } from '@linepulse/base';
import { Commit } from './commit.ts';
import type { RedisClient } from './connection.ts';
import { readStream, type StreamEntry, sizeOf } from './streams.ts';

export interface BatchName {
  /** Whose rows it holds. It has no spaces. */
  kind: string;
  name: string;
}

export interface OutboxBatch extends BatchName {
  rows: number;
  openedAtMs: number;
  touchedAtMs: number;
  /** Differs whenever the batch has been added to. */
  version: string;
  /** What its senders and its writer have noted of it. */
  marks: Record<string, string>;
}

/** What one step adds to a batch. */
export interface Load {
  rows: number;
  bytes: Buffer;
}
export type StoredLoad = Load & { id: string };

// Each mark is a field of its own, since senders and writers set them without knowing of one another.
const fieldOf = ({ kind, name }: BatchName, mark: string): string => `${mark} ${kind} ${name}`;

export const loadOf = ({ id, values }: StreamEntry): StoredLoad => ({
  id,
  rows: Number(String(values[0])),
  bytes: at(values, 1),
});

/** @param fields those of an outbox's key */
export function batchesIn(fields: Record<string, string>): OutboxBatch[] {
  const batches = new Map<string, Record<string, string>>();
  for (const [field, value] of Object.entries(fields)) {
    const space = field.indexOf(' ');
    getOrCreate(batches, field.slice(space + 1), (): Record<string, string> => ({}))[field.slice(0, space)] = value;
  }
  return [...batches].map(([names, marks]) => {
    const [kind = '', ...name] = names.split(' ');
    const { rows = 0, opened, version = '0' } = marks;
    const touchedAtMs = Number.parseInt(version, 10);
    return { kind, name: name.join(' '), rows: Number(rows), openedAtMs: Number(opened), touchedAtMs, version, marks };
  });
}

/**
 * Rows on their way to the database. A step adds them in its own commit, they gather in named batches, and they leave
 * only once the database has them. So they may be written twice, and are never lost.
 */
export class Outbox {
  constructor(
    private readonly redis: RedisClient,
    /** A hash of the batches' marks. */
    readonly key: string,
    /** The hash and field that count the bytes which wait. */
    private readonly total: [key: string, field: string],
  ) {}

  /** A stream of the batch's loads. */
  keyOf({ kind, name }: BatchName): string {
    return `${this.key}:${kind}:${name}`;
  }

  /** @param load null only to note that the batch is still being added to */
  append(commit: Commit, batch: BatchName, load: Load | null, nowMs: number): void {
    commit.add('HSETNX', this.key, fieldOf(batch, 'opened'), nowMs);
    this.mark(commit, batch, 'version', `${nowMs} ${randomUUID()}`);
    if (!load) return;
    commit.add('XADD', this.keyOf(batch), '*', 'rows', load.rows, 'load', load.bytes);
    this.#count(commit, batch, [load], 1);
  }

  mark(commit: Commit, batch: BatchName, mark: string, value: string): void {
    commit.add('HSET', this.key, fieldOf(batch, mark), value);
  }

  /** Commit only if nothing has been added to the batch since it was listed. */
  expectUnchanged(commit: Commit, batch: OutboxBatch): void {
    commit.expect(this.key, fieldOf(batch, 'version'), batch.version);
  }

  async list(): Promise<OutboxBatch[]> {
    return batchesIn(await this.redis.hgetall(this.key));
  }

  /** Hands a batch's loads to `write`, some at a time, and lets each go once that has succeeded. */
  async empty(
    batch: OutboxBatch,
    limits: { maxEntries: number; maxBytes: number },
    write: (loads: Load[]) => Promise<void>,
  ): Promise<void> {
    const key = this.keyOf(batch);
    // What is added meanwhile is left for the next time, or this could chase a busy feed for ever.
    for (let isFull = true; isFull; ) {
      const entries = await readStream(this.redis, key, null, limits);
      const loads = entries.map(loadOf);
      if (loads.length === 0) break;
      isFull = loads.length === limits.maxEntries || sizeOf(entries.flatMap(({ values }) => values)) >= limits.maxBytes;
      await write(loads);
      await this.#count(new Commit().takeEntries(key, loads), batch, loads, -1).run(this.redis);
    }
    await this.drop(new Commit().expectLength(key, 0, 'XLEN'), batch, []).run(this.redis);
  }

  /** @param loads all that the batch holds, which the commit's fences must make sure of */
  drop(commit: Commit, batch: OutboxBatch, loads: Load[]): Commit {
    const fields = [...Object.keys(batch.marks), 'rows'].map((mark) => fieldOf(batch, mark));
    return this.#count(commit, batch, loads, -1)
      .add('DEL', this.keyOf(batch))
      .add('HDEL', this.key, ...fields);
  }

  #count(commit: Commit, batch: BatchName, loads: Load[], sign: 1 | -1): Commit {
    commit.add('HINCRBY', this.key, fieldOf(batch, 'rows'), sign * loads.reduce((sum, { rows }) => sum + rows, 0));
    return commit.add('HINCRBY', ...this.total, sign * sizeOf(loads.map(({ bytes }) => bytes)));
  }
}
