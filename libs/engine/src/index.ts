/**
 * Actors on BullMQ and Redis. It knows no transit. Any job may run twice, and every write that must happen once is a
 * fenced `Commit`.
 */

export { Actor } from './actor.ts';
export { Commit } from './commit.ts';
export { type Connector, connectorFor, type RedisClient } from './connection.ts';
export { type HeldLease, Leases, withLease } from './leases.ts';
export { readTogether } from './read-together.ts';
export { release } from './release.ts';
export { every, together } from './running.ts';
export { script } from './script.ts';
export {
  type JournalEntry,
  type JournalSize,
  MAX_JOURNAL_STEPS,
  restoreTables,
  StoredState,
  type StoredTable,
} from './stored-state.ts';
export { readFirstEntries, readStream, type StreamEntry, sizeOf } from './streams.ts';
