/** What joins the roles: their runtime, and the inboxes, change stream and offsets that lie between them in Redis. */

export { runActors, sweepPauseMs } from './actors.ts';
export { archiveIn, prepareForArchive, type RawBody, releaseBody } from './archive.ts';
export {
  type ArchiveEntry,
  MAX_ARCHIVE_BACKLOG_BYTES,
  peekArchive,
  readArchiveStatus,
  trimArchive,
  writeArchiveStop,
} from './archive-inbox.ts';
export { AreaMinutes, appendAreaMinute, LONGEST_AREA_SPAN_SECONDS } from './area-minutes.ts';
export { areasOf } from './areas.ts';
export { discard } from './blobs.ts';
export { Broker, QUEUE_NAMES } from './broker.ts';
export {
  appendChanges,
  type ChangeEntry,
  consumeChanges,
  decodeChanges,
  readChanges,
  readShardChanges,
} from './change-stream.ts';
export { csvOf } from './csv.ts';
export { storedDiffer } from './differ-state.ts';
export {
  countOutcomes,
  type DifferStatus,
  readDeadLetters,
  readDifferStatus,
  readOpenQuality,
  writeDifferStatus,
} from './differ-status.ts';
export { absentServices, isRedisConnected, succeedsSoon } from './health.ts';
export { appendToInbox, consumeInbox, type InboxEntry, type InboxMessage, peekInbox } from './inbox.ts';
export type { FeedRef, NetworkKeys, ShardRef } from './keys.ts';
export { isNewestConfig, knownNetworks } from './membership.ts';
export { compareEntryIds, isBacklogged, OFFSET, Offsets, STAGES } from './offsets.ts';
export { appendToOutbox, loadsOf, type OutboxEntry, type OutboxKind, peekOutbox, trimOutbox } from './outbox.ts';
export {
  appendSamples,
  isSilent,
  isWhole,
  listPendingWindows,
  markStored,
  readPendingSamples,
} from './pending-windows.ts';
export { inFeedOrder } from './read-pending-windows.ts';
export { networkOf, openRuntime, type Role, type Running, type Runtime, type RuntimeOptions } from './runtime.ts';
export { countPoll, readSourceStatus, redactReview, type SourceStatus, writeSourceStatus } from './source-status.ts';
export { timeZoneOf, zoneOf } from './time-zone.ts';
export {
  readTimetableChecks,
  requestTimetableCheck,
  type TimetableCheck,
  type TimetableChecks,
  type TimetableProgress,
  writeTimetableCheck,
  writeTimetableProgress,
} from './timetable-checks.ts';
export { timetableIn } from './timetables.ts';
export { appendToTrail, readTrail } from './trails.ts';
export type { PendingWindow } from './window-marks.ts';
export { storedWindowRows, windowRows } from './window-rows.ts';
