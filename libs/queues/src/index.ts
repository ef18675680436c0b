/**
 * Everything that lives in Redis: the queues, the streams between actors, and the actors' state. Every write that
 * must happen once is a fenced `Commit`.
 */
export { Actor } from './actor.ts';
export {
  type ArchiveEntry,
  appendToArchive,
  type BodyRecord,
  countUnarchived,
  MAX_ARCHIVE_BACKLOG_BYTES,
  peekArchive,
  readArchiveStatus,
  trimArchive,
  writeArchiveStop,
} from './archive-inbox.ts';
export { AreaMinutes, appendAreaMinute, LONGEST_AREA_SPAN_SECONDS } from './area-minutes.ts';
export { Broker, type Jobs, QUEUE_NAMES, type QueueName } from './broker.ts';
export {
  appendChanges,
  type ChangeEntry,
  consumeChanges,
  decodeChanges,
  readChanges,
  readShardChanges,
} from './change-stream.ts';
export { Commit } from './commit.ts';
export type { RedisClient } from './connection.ts';
export { Crew, ROLL_CALL_MS } from './crew.ts';
export { storedDiffer } from './differ-state.ts';
export {
  countOutcomes,
  type DifferStatus,
  readDeadLetters,
  readDifferStatus,
  readOpenQuality,
  writeDifferStatus,
} from './differ-status.ts';
export { appendToInbox, consumeInbox, type InboxEntry, type InboxMessage, peekInbox } from './inbox.ts';
export type { FeedRef, NetworkKeys, ShardRef } from './keys.ts';
export { compareEntryIds, isBacklogged, LEDGER, Ledger, STAGES } from './ledger.ts';
export { isNewestConfig, knownNetworks } from './membership.ts';
export {
  appendToOutbox,
  loadsOf,
  type OutboxEntry,
  type OutboxKind,
  peekOutbox,
  trimOutbox,
} from './outbox.ts';
export { discard } from './parcels.ts';
export {
  appendSamples,
  isSilent,
  isWhole,
  listPendingWindows,
  markStored,
  type PendingSamples,
  readPendingSamples,
} from './pending-windows.ts';
export { readTogether } from './read-together.ts';
export { script } from './script.ts';
export { countPoll, readSourceStatus, type SourceStatus, writeSourceStatus } from './source-status.ts';
export {
  type JournalEntry,
  type JournalSize,
  MAX_JOURNAL_STEPS,
  StoredState,
  type StoredTable,
} from './stored-state.ts';
export type { StreamEntry } from './streams.ts';
export {
  readTimetableChecks,
  requestTimetableCheck,
  type TimetableCheck,
  type TimetableProgress,
  writeTimetableCheck,
  writeTimetableProgress,
} from './timetable-checks.ts';
export { appendToTrail, readTrail } from './trails.ts';
export type { PendingWindow } from './window-marks.ts';
