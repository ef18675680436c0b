import { type OutboxEntry, type OutboxKind, type OutboxRows, peekOutbox, trimOutbox } from '@linepulse/queues';
import type { Runtime } from '@linepulse/runtime';
import { storePositions, storeQuality } from '@linepulse/store';
import { writeSightings, writeWatches } from './visits.ts';

/** Stores rows in bulk. Rows may come twice, and after later ones, so neither may change the result. */
type Sink<Row> = (runtime: Runtime, network: string, rows: Row[]) => Promise<void>;

const SINKS: { [Kind in OutboxKind]: Sink<OutboxRows[Kind]> } = {
  sightings: writeSightings,
  watches: writeWatches,
  quality: ({ db, clock }, network, hours) => storeQuality(db, network, hours, clock()),
  positions: ({ db, clock }, network, rows) => storePositions(db, network, rows, clock()),
};

/** Copies the oldest rows of the outbox to the database, then trims them. */
export async function writeOutbox(runtime: Runtime, network: string): Promise<void> {
  const entries = await peekOutbox(runtime.broker, network);
  if (entries.length === 0) return;
  for (const kind of new Set(entries.map((entry) => entry.kind))) await writeKind(runtime, network, kind, entries);
  await trimOutbox(runtime.broker, network, entries);
}

function writeKind<Kind extends OutboxKind>(runtime: Runtime, network: string, kind: Kind, entries: OutboxEntry[]) {
  const ofKind = entries.filter((entry) => entry.kind === kind) as OutboxEntry<Kind>[];
  const sink: Sink<OutboxRows[Kind]> = SINKS[kind];
  return sink(
    runtime,
    network,
    ofKind.flatMap(({ rows }) => rows),
  );
}
