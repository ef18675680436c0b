/** What joins the roles: their runtime, and the inboxes, change stream and offsets that lie between them in Redis. */

export { sweepOfNetworks, sweepPauseMs } from './actors.ts';
export { archiveIn, compress, prepareForArchive, type RawBody, releaseBody } from './archive.ts';
export {
  ARCHIVE_AFTER_MS,
  type ArchiveEntry,
  type BodyRecord,
  MAX_ARCHIVE_BACKLOG_BYTES,
  peekArchive,
  readArchiveStatus,
  SEGMENT_LIMITS,
  trimArchive,
  writeArchiveStop,
} from './archive-inbox.ts';
export { Broker, type Jobs, QUEUE_NAMES, REDIS_FORMAT_VERSION } from './broker.ts';
export {
  appendChanges,
  type ChangeEntry,
  consumeChanges,
  decodeChanges,
  decodeIfSound,
  readChanges,
  readShardChanges,
  withoutChanges,
} from './change-stream.ts';
export { csvOf } from './csv.ts';
export { storedDiffer } from './differ-state.ts';
export { countOutcomes, readDeadLetters, readDifferStatus, writeDifferStatus, writeFindings } from './differ-status.ts';
export type { FeedFacts, SourceStatus } from './health/core/facts.ts';
export { followFlow } from './health/core/flow.ts';
export { type Gap, gapsBetween, type Listening } from './health/core/gaps.ts';
export { type FeedHealth, type Health, judgeHealth } from './health/core/judge.ts';
export { CAUSES, FEED_STATES, type Problem } from './health/core/problem.ts';
export { newFeedFacts, newHealthFacts, readHealth } from './health/read.ts';
export {
  isRedisConnected,
  REDIS_AWAY,
  redisFault,
  redisRefusalIn,
  succeedsSoon,
  whyNotReady,
} from './health/services.ts';
export { HELD_FIELDS, HOLD_LIMITS, holdBody, holdOrRelease } from './held.ts';
export {
  appendToInbox,
  consumeInbox,
  decodeInboxEntry,
  type InboxEntry,
  type InboxMessage,
  peekInbox,
  peekRawInbox,
  type RawInboxEntry,
} from './inbox.ts';
export { type FeedRef, type NetworkKeys, networkKeys, type ShardRef } from './keys.ts';
export { keepLatestBody, latestBodyTime, readLatestBody } from './latest-body.ts';
export { noteListening, readGaps } from './listening.ts';
export { isNewestConfig, knownNetworks } from './membership.ts';
export { isBacklogged, OFFSET, Offsets, STAGES } from './offsets.ts';
export { type Output, outboxOf, outputsOf } from './output.ts';
export { databaseNoter, isOwnDatabase } from './own-database.ts';
export { feedOrderOf, networkOf, openRuntime, type Role, type Runtime, type RuntimeOptions } from './runtime.ts';
export { noteSetAside, readSetAside } from './set-aside.ts';
export {
  countPoll,
  noteReview,
  planStatus,
  readSourceStatus,
  redactRejects,
  redactReview,
  writeSourceStatus,
} from './source-status.ts';
export {
  type Backlog,
  type Destination,
  type DifferStage,
  type DifferStep,
  type Gathering,
  type ShardStage,
  type ShardStep,
  type Statistic,
  type StepContext,
  type StoredHistory,
  tablesOf,
  type Writer,
} from './statistic.ts';
export { readStorageFact, type StorageStatus, writeStorageFact } from './storage-status.ts';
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
export { bulkWriter, flushOutbox, noteWriterCaughtUp, readBacklogs } from './writing.ts';
