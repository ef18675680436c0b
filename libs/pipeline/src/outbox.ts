import { at } from '@linepulse/base';
import { type Codec, compressedJson } from '@linepulse/codecs';
import type { FeedQualityHour } from '@linepulse/diff';
import { Commit, readStream } from '@linepulse/engine';
import { type PackedPositions, positionCountOf } from '@linepulse/statistics/positions';
import { VISIT_BATCH, type VisitBatch } from '@linepulse/statistics/visits';
import type { Broker } from './broker.ts';
import type { NetworkKeys } from './keys.ts';
import { OFFSET } from './offsets.ts';

/** What reaches the database through the outbox, by the name of its kind. */
export interface OutboxLoads {
  visits: VisitBatch;
  quality: FeedQualityHour[];
  positions: PackedPositions[];
}
export type OutboxKind = keyof OutboxLoads;

export interface OutboxEntry {
  id: string;
  kind: OutboxKind;
  rows: number;
  encoded: Buffer;
}

const KINDS: { [Kind in OutboxKind]: Codec<OutboxLoads[Kind]> & { rowsIn(load: OutboxLoads[Kind]): number } } = {
  visits: {
    ...VISIT_BATCH,
    rowsIn: ({ records, watches }) => records.length + watches.length,
  },
  quality: { ...compressedJson(), rowsIn: (hours) => hours.length },
  positions: { ...compressedJson(), rowsIn: (rows) => rows.reduce((sum, row) => sum + positionCountOf(row), 0) },
};

export function appendToOutbox<Kind extends OutboxKind>(
  commit: Commit,
  keys: NetworkKeys,
  kind: Kind,
  load: OutboxLoads[Kind],
): void {
  const rows = KINDS[kind].rowsIn(load);
  if (rows === 0) return;
  const encoded = KINDS[kind].encode(load);
  commit.add('XADD', keys.outbox, '*', 'kind', kind, 'rows', rows, 'load', encoded);
  countOutbox(commit, keys, rows, encoded.length);
}

/** The oldest entries that are not yet known to be in the database. */
export async function peekOutbox(broker: Broker, network: string): Promise<OutboxEntry[]> {
  const limits = { maxEntries: 1_000, maxBytes: 2 ** 20 };
  const entries = await readStream(broker.redis, broker.keys(network).outbox, null, limits);
  return entries.map(({ id, values }) => ({
    id,
    kind: String(values[0]) as OutboxKind,
    rows: Number(String(values[1])),
    encoded: at(values, 2),
  }));
}

/** @param entries all of one kind */
export const loadsOf = <Kind extends OutboxKind>(kind: Kind, entries: OutboxEntry[]): OutboxLoads[Kind][] =>
  entries.map(({ encoded }) => KINDS[kind].decode(encoded));

/** Drops entries that the database now has. */
export async function trimOutbox(broker: Broker, network: string, entries: OutboxEntry[]): Promise<void> {
  const keys = broker.keys(network);
  const commit = new Commit().takeEntries(keys.outbox, entries);
  const rows = entries.reduce((sum, entry) => sum + entry.rows, 0);
  const bytes = entries.reduce((sum, entry) => sum + entry.encoded.length, 0);
  countOutbox(commit, keys, -rows, -bytes);
  await commit.run(broker.redis);
}

function countOutbox(commit: Commit, keys: NetworkKeys, rows: number, bytes: number): void {
  commit.add('HINCRBY', keys.offsets, OFFSET.outboxRows, rows);
  commit.add('HINCRBY', keys.offsets, OFFSET.waitingBytes('rows'), bytes);
}
