/** What the release left behind when it was killed, in forms that depend on no version of Redis or PostgreSQL. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import { Redis } from 'ioredis';
import { query } from '../testing/embedded.ts';

export type Row = Record<string, unknown>;
export const NETWORKS = ['city', 'hfp'] as const;
export type Network = (typeof NETWORKS)[number];
export const FEEDS = ['trips', 'vehicles', 'alerts'] as const;
export type Feed = (typeof FEEDS)[number];

/** One character for each byte, which compresses far better than Base64. */
type Bytes = string;
export const toBytes = (bytes: Uint8Array): Bytes => Buffer.from(bytes).toString('latin1');
export const fromBytes = (text: Bytes): Buffer => Buffer.from(text, 'latin1');

/** A consumer of the change stream. It holds values by entity, feed and key. */
export interface Consumer {
  cursor: string;
  held: Record<string, Row>;
}

/** The API's answers, by path under the network. */
export type Answers = Record<Network, Record<string, Row[]>>;

interface Parts {
  /** Commands, with expiries counted from the restore. */
  redis: Bytes[][];
  /** SQL for the schema of migrations 001 to 009, and its rows. */
  database: string;
  /** By path in the data directory. */
  files: Record<string, Bytes>;
  consumers: Record<Network, Consumer>;
  /** What the publishers sent after the kill. */
  later: { snapshots: Record<Feed, Bytes[]>; messages: { topic: string; body: string }[] };
  /** What the release answered once it had read all that waited, and again after the later snapshots. */
  answers: { caughtUp: Answers; final: Answers };
}

const pathOf = (part: keyof Parts) => new URL(`fixture/${part}.json.br`, import.meta.url);

export const readPart = <Name extends keyof Parts>(name: Name): Parts[Name] =>
  JSON.parse(brotliDecompressSync(readFileSync(pathOf(name))).toString());

export const writePart = <Name extends keyof Parts>(name: Name, value: Parts[Name]): void =>
  writeFileSync(pathOf(name), brotliCompressSync(JSON.stringify(value)));

/** Seconds since the epoch of a time in UTC on the fixture's day. */
export const timeOf = (clock: string): number => Date.parse(`2026-01-05T${clock}Z`) / 1000;

/** The last data that each part of the release took. They died in turn, so that work waits before each. */
export const KILLED = {
  writer: timeOf('07:59:00'),
  aggregator: timeOf('08:01:30'),
  differ: timeOf('08:02:30'),
  fetcher: timeOf('08:03:30'),
  // HFP windows go by the time of receipt, so only messages that were received back then can close the open one.
  subscriber: timeOf('08:05:30'),
};
export const OPEN_WINDOW = { start: timeOf('08:00:00'), end: timeOf('08:05:00') };

export async function restore(to: { redisUrl: string; databaseUrl: string; dataDir: string }): Promise<void> {
  await query(to.databaseUrl, readPart('database'));
  const redis = new Redis(to.redisUrl);
  try {
    await Promise.all(readPart('redis').map(([name = '', ...args]) => redis.call(name, ...args.map(fromBytes))));
  } finally {
    redis.disconnect();
  }
  for (const [name, bytes] of Object.entries(readPart('files'))) {
    const path = join(to.dataDir, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, fromBytes(bytes));
  }
}
