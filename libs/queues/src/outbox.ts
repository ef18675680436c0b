import type { FeedQualityHour } from '@linepulse/diff';
import { type PackedPositions, positionCountOf } from '@linepulse/geo';
import { at, listOf } from '@linepulse/model';
import { SIGHTING, type Sighting, type Watch } from '@linepulse/visits';
import type { Broker } from './broker.ts';
import { type Codec, deflatedJson } from './codecs/codec.ts';
import { Commit } from './commit.ts';
import type { NetworkKeys } from './keys.ts';
import { LEDGER } from './ledger.ts';
import { readStream } from './streams.ts';

/** The rows that reach the database through the outbox, by the name of their kind. */
export interface OutboxRows {
  sightings: Sighting;
  watches: Watch;
  quality: FeedQualityHour;
  positions: PackedPositions;
}
export type OutboxKind = keyof OutboxRows;

export type OutboxEntry<Kind extends OutboxKind = OutboxKind> = {
  id: string;
  bytes: number;
  kind: Kind;
  rows: OutboxRows[Kind][];
};

type Rows = Pick<OutboxEntry, 'kind' | 'rows'>;

const json = deflatedJson<[OutboxKind, unknown]>();
const SIGHTINGS = listOf(SIGHTING);

const codec: Codec<Rows> = {
  encode: ({ kind, rows }) => json.encode([kind, kind === 'sightings' ? SIGHTINGS.pack(rows as Sighting[]) : rows]),
  decode(bytes) {
    const [kind, rows] = json.decode(bytes);
    return { kind, rows: kind === 'sightings' ? SIGHTINGS.unpack(rows, '') : (rows as Rows['rows']) };
  },
};

/** A packed position counts as a row. */
const countOf = ({ kind, rows }: Rows): number =>
  kind === 'positions' ? (rows as PackedPositions[]).reduce((sum, row) => sum + positionCountOf(row), 0) : rows.length;

export function appendToOutbox<Kind extends OutboxKind>(
  commit: Commit,
  keys: NetworkKeys,
  kind: Kind,
  rows: OutboxRows[Kind][],
): void {
  if (rows.length === 0) return;
  const bytes = codec.encode({ kind, rows });
  commit.add('XADD', keys.outbox, '*', 'rows', bytes);
  countOutbox(commit, keys, countOf({ kind, rows }), bytes.length);
}

/** The oldest rows that are not yet known to be in the database. */
export async function peekOutbox(broker: Broker, network: string): Promise<OutboxEntry[]> {
  const limits = { maxEntries: 1_000, maxBytes: 2 ** 20 };
  const entries = await readStream(broker.redis, broker.keys(network).outbox, null, limits);
  return entries.map(({ id, values }) => ({ id, bytes: at(values, 0).length, ...codec.decode(at(values, 0)) }));
}

/** Drops entries that the database now has. */
export async function trimOutbox(broker: Broker, network: string, entries: OutboxEntry[]): Promise<void> {
  const keys = broker.keys(network);
  const commit = new Commit().takeEntries(keys.outbox, entries);
  const rows = entries.reduce((sum, entry) => sum + countOf(entry), 0);
  const bytes = entries.reduce((sum, entry) => sum + entry.bytes, 0);
  countOutbox(commit, keys, -rows, -bytes);
  await commit.run(broker.redis);
}

function countOutbox(commit: Commit, keys: NetworkKeys, rows: number, bytes: number): void {
  commit.add('HINCRBY', keys.ledger, LEDGER.outboxRows, rows);
  commit.add('HINCRBY', keys.ledger, LEDGER.waitingBytes('rows'), bytes);
}
