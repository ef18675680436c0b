/**
 * Actors on BullMQ and Redis. It knows no transit. Any job may run twice, and every write that must happen once is a
 * fenced `Commit`.
 */

export { Actor } from './actor.ts';
export { discard, unwrap, wrap } from './blobs.ts';
export { Commit } from './commit.ts';
export { connectorFor, isConnected, type RedisClient } from './connection.ts';
export { Faults, isRefusedWrite, MAX_TRIES, onInput, StepFault } from './faults.ts';
export { type HeldLease, Leases, withLease } from './leases.ts';
export { type BatchName, batchesIn, type Load, loadOf, Outbox, type OutboxBatch } from './outbox.ts';
export { type Nudge, type QueueOptions, Queues } from './queues.ts';
export { readTogether } from './read-together.ts';
export { release } from './release.ts';
export { type ActorStep, runActors, type Waiting } from './run-actors.ts';
export { every, oneAtATime, type Running, together } from './running.ts';
export { script } from './script.ts';
export { restoreTables, StoredState, type StoredTable } from './stored-state.ts';
export { compareEntryIds, entryOf, readStream, type StreamEntry, sizeOf, type XrangeEntry } from './streams.ts';
