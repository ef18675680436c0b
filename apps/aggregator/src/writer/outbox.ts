import { loadsOf, type OutboxEntry, type OutboxKind, peekOutbox, type Runtime, trimOutbox } from '@linepulse/pipeline';
import { storePositions } from '@linepulse/statistics/positions';
import { storeQuality } from '@linepulse/statistics/quality';
import { storeVisitBatches } from '@linepulse/statistics/visits';

/** Stores entries of one kind in bulk. They may come twice, and after later ones, so neither may change the result. */
type Sink = (runtime: Runtime, network: string, entries: OutboxEntry[]) => Promise<void>;

const SINKS: Record<OutboxKind, Sink> = {
  async visits({ db, config, clock }, network, entries) {
    if (config.retention.visitsSeconds > 0) await storeVisitBatches(db, network, loadsOf('visits', entries), clock());
  },
  quality: ({ db, clock }, network, entries) => storeQuality(db, network, loadsOf('quality', entries).flat(), clock()),
  positions: ({ db, clock }, network, entries) =>
    storePositions(db, network, loadsOf('positions', entries).flat(), clock()),
};

/** Copies the oldest entries of the outbox to the database, then trims them. */
export async function writeOutbox(runtime: Runtime, network: string): Promise<void> {
  const entries = await peekOutbox(runtime.broker, network);
  if (entries.length === 0) return;
  for (const kind of new Set(entries.map((entry) => entry.kind))) {
    const ofKind = entries.filter((entry) => entry.kind === kind);
    await SINKS[kind](runtime, network, ofKind);
  }
  await trimOutbox(runtime.broker, network, entries);
}
