import { ExplainedError, InputError, messageOf, sentenceOf } from '@linepulse/base';
import type { HttpFeed } from '@linepulse/config';
import { type Commit, type HeldLease, isRefusedWrite } from '@linepulse/engine';
import {
  blamingTimetable,
  clockFindings,
  FEED_LIMITS,
  GTFS_REALTIME,
  judgeSnapshot,
  openFeed,
  packSnapshot,
} from '@linepulse/formats/gtfs-realtime';
import {
  appendToInbox,
  archiveIn,
  compress,
  countPoll,
  type FeedRef,
  holdBody,
  holdOrRelease,
  isBacklogged,
  keepLatestBody,
  networkOf,
  noteListening,
  noteReview,
  planStatus,
  prepareForArchive,
  type RawBody,
  type Runtime,
  readStorageFact,
  redactRejects,
  redactReview,
  releaseBody,
  type SourceStatus,
  writeSourceStatus,
} from '@linepulse/pipeline';
import { currentTraceId, inSpan } from '@linepulse/telemetry';
import type { Timetable } from '@linepulse/timetable';
import { fetchBody } from '../http/fetch.ts';
import type { HostBudget } from './host-budget.ts';
import {
  afterBadPoll,
  afterGoodPoll,
  cadenceMs,
  conditionsAt,
  notBeforeMs,
  POLL_STATE_FIELD,
  type PollState,
} from './poll-state.ts';
import { nameOf } from './schedulers.ts';

/** What a body is read against; `awaited` while it must be held for the network's first timetable. */
type Plan = Timetable[] | 'awaited';

/** A feed that is due, in the hands of the one fetcher that holds its lease. */
export interface Poll {
  runtime: Runtime;
  ref: FeedRef;
  feed: HttpFeed;
  state: PollState;
  lease: HeldLease;
  host: HostBudget;
  /** Aborts when no further request should start. */
  stopping: AbortSignal;
  /** Aborts when a request under way should be dropped too. */
  abandoned: AbortSignal;
}

/**
 * Asks the publisher once, and stores what came of it in one commit under the lease. Gives `accepted`, `not-modified`,
 * `duplicate` or `regressed`, or null if the feed is paused or the lease was lost. A bad poll throws its sentence.
 */
export async function poll(task: Poll): Promise<string | null> {
  const { runtime, ref, feed, state, lease, host, stopping, abandoned } = task;
  const { broker, clock, log } = runtime;
  if (await isBacklogged(broker, ref.network)) return pause(task);
  const plan = await planOf(task);
  if (!plan) return null;
  stopping.throwIfAborted();

  let startedAtMs = clock();
  async function request() {
    // A fetcher may have been frozen while it waited for the host.
    if (!(await lease.isStillHeld())) return null;
    startedAtMs = clock();
    const { url, headers } = feed;
    const validators = conditionsAt(state, startedAtMs);
    return fetchBody({ url, headers, validators, maxBytes: FEED_LIMITS.bodyBytes, signal: abandoned });
  }

  return inSpan('poll', { ...ref, parent: null }, async (span) => {
    try {
      const response = await inSpan('fetch', ref, () => host.spend(state, stopping, request));
      const endedAtMs = clock();
      if (!response) return null;
      const next = afterGoodPoll(feed, state, response, { startedAtMs, endedAtMs });
      const result = await (response.modified
        ? storeBody(task, next, response, endedAtMs, plan)
        : storeResult(task, next, 'not-modified', statusOf(plan, endedAtMs)));
      span.setAttribute('linepulse.poll.result', result ?? 'lease-lost');
      if (result && state.trouble) log.info(`Feed ${nameOf(ref)} answers well again`);
      return result;
    } catch (cause) {
      if (!(cause instanceof InputError) && (stopping.aborted || isRefusedWrite(cause))) throw cause;
      const error = cause instanceof InputError ? cause : ownFault(task, cause);
      span.setAttribute('linepulse.poll.result', error.code);
      return fail(task, afterBadPoll(feed, state, error, { startedAtMs, endedAtMs: clock() }, Math.random), error);
    }
  });
}

const statusOf = (plan: Plan, nowMs: number) => planStatus(plan === 'awaited' ? [] : plan, nowMs);

async function planOf(task: Poll): Promise<Plan | null> {
  const { runtime, ref, feed, state } = task;
  const { clock, timetables } = runtime;
  try {
    return (await holdOrRelease(runtime, ref)) ? 'awaited' : await timetables.inUse(ref.network);
  } catch (cause) {
    // Trips read without it would have other names and no delays.
    const message = `The network's timetable could not be loaded: ${messageOf(cause)}`;
    const error = new InputError('timetable-unavailable', message, 'Check that the database is running.');
    // No request was made, so there is no publisher to spare, and the wait does not grow.
    const timing = { startedAtMs: clock(), endedAtMs: clock() };
    const { trouble, interruptedBy } = afterBadPoll(feed, { ...state, trouble: null }, error, timing, Math.random);
    return fail(task, { ...state, trouble, interruptedBy }, error);
  }
}

/** Decodes the entities only of a body whose header is newer than the last. A bad body throws `InputError`. */
async function storeBody(task: Poll, polled: PollState, body: RawBody, receivedAtMs: number, plan: Plan) {
  const { runtime, ref, feed } = task;
  const { broker, redact } = runtime;
  const { verdict, time, next, accepted } = await inSpan('decode', ref, async () => {
    const opened = openFeed(body.bytes);
    const { headerTime, digest } = opened;
    const { verdict, time, clock } = judgeSnapshot(polled.feedClock, { headerTime, digest, receivedAtMs });
    const accepted = verdict === 'accepted' &&
      plan !== 'awaited' && {
        forArchive: prepareForArchive(runtime, body),
        timetableIds: plan.map(({ id }) => id),
        ...packSnapshot(opened, time, plan, polled.feedClock.accepted?.time),
      };
    return { verdict, time, next: { ...polled, feedClock: clock }, accepted };
  });
  const planned = statusOf(plan, receivedAtMs);
  if (verdict !== 'accepted')
    return storeResult(task, next, verdict, planned).finally(() => releaseBody(body.bytes, null));

  const commit = pollCommit(task, next, verdict, { acceptedAtMs: receivedAtMs, snapshotTime: time, ...planned });
  const record = { feed: ref.feed, format: GTFS_REALTIME.name, time, receivedAtMs };
  if (!accepted) {
    holdBody(commit, runtime, ref, record, body.gzipped ?? (await compress(body.bytes)), cadenceMs(feed, next) / 1000);
    return (await commit.run(broker.redis)) ? verdict : null;
  }

  const { forArchive, timetableIds, matchedShare, plannedShare, content } = accepted;
  const found = [...clockFindings(next.feedClock), ...accepted.findings];
  const findings = networkOf(runtime, ref.network)?.gtfs ? blamingTimetable(found) : found;
  const review = redactReview({ findings, matchedShare, plannedShare, content }, redact);
  await noteReview(commit, broker, ref, review, receivedAtMs);
  await archiveIn(commit, runtime, ref.network, { ...record, timetableIds }, forArchive);
  keepLatestBody(
    commit,
    broker.keys(ref.network),
    ref.feed,
    time,
    review,
    (await forArchive) ?? body.gzipped ?? body.bytes,
  );
  const message = { type: 'snapshot', snapshot: redactRejects(accepted.snapshot, redact) } as const;
  const isStored = await appendToInbox(broker, ref, { message, receivedAtMs, review, timetableIds }, commit);
  await releaseBody(body.bytes, forArchive);
  return isStored ? verdict : null;
}

async function storeResult(task: Poll, next: PollState, result: string, status?: Partial<SourceStatus>) {
  return (await pollCommit(task, next, result, status).run(task.runtime.broker.redis)) ? result : null;
}

/** Stores a bad poll, and then fails its job. The stored backoff decides when to try again, and BullMQ never does. */
async function fail(task: Poll, next: PollState, { code, message, advice }: InputError): Promise<null> {
  const { clock, log, redact } = task.runtime;
  const lastError = { code, message: redact(message), advice, atMs: clock() };
  if (!(await storeResult(task, next, code, { lastError, ...(!task.state.trouble && { failingSinceMs: clock() }) })))
    return null;
  const sentence = sentenceOf(lastError);
  log[code === task.state.trouble?.code ? 'debug' : 'warn']({ code }, `Feed ${nameOf(task.ref)}: ${sentence}`);
  throw new ExplainedError(code, sentence);
}

/** Counted like any bad poll, so that it shows in the feed's status and the publisher is spared by the backoff. */
function ownFault({ runtime, ref }: Poll, cause: unknown): InputError {
  runtime.log.error({ err: cause }, `The poll of ${nameOf(ref)} failed`);
  const advice = "The fault is not the feed's. The fetcher's log has the details.";
  return new InputError('internal-error', `Linepulse could not finish the poll: ${messageOf(cause)}`, advice);
}

async function pause(task: Poll): Promise<null> {
  const { runtime, ref, state } = task;
  const isDiskFull = (await readStorageFact(runtime.broker, 'diskPause')) !== null;
  const interruptedBy = isDiskFull ? 'disk-full' : 'backlog-full';
  await stateCommit(task, { ...state, isPaused: true, interruptedBy }, { paused: true }).run(runtime.broker.redis);
  // Whoever watches the disk says so itself.
  if (!state.isPaused && !isDiskFull)
    runtime.log.warn(`Feed ${nameOf(ref)} is paused until the workers have caught up with their backlog`);
  return null;
}

function pollCommit(task: Poll, next: PollState, result: string, status?: Partial<SourceStatus>): Commit {
  const { runtime, ref, feed } = task;
  const commit = stateCommit(task, next, {
    polledAtMs: runtime.clock(),
    nextPollAtMs: notBeforeMs(feed, next),
    intervalSeconds: cadenceMs(feed, next) / 1000,
    failures: next.trouble?.failures ?? 0,
    paused: false,
    traceId: currentTraceId(),
    ...status,
  });
  const keys = runtime.broker.keys(ref.network);
  countPoll(commit, keys, ref.feed, result);
  if (next.listening) noteListening(commit, keys, ref.feed, next.listening);
  return commit;
}

function stateCommit({ runtime, ref, lease }: Poll, next: PollState, status: Partial<SourceStatus>): Commit {
  const keys = runtime.broker.keys(ref.network);
  const commit = lease.lastCommit().add('HSET', keys.source(ref.feed), POLL_STATE_FIELD, JSON.stringify(next));
  writeSourceStatus(commit, keys, ref.feed, status);
  return commit;
}
