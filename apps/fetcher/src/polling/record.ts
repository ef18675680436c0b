import type { InputError } from '@linepulse/base';
import type { Commit } from '@linepulse/engine';
import { appendToInbox, archiveIn, countPoll, type SourceStatus, writeSourceStatus } from '@linepulse/pipeline';
import { currentTraceId } from '@linepulse/telemetry';
import { cadenceMs, notBeforeMs, type PollState } from './poll-state.ts';
import type { Reading } from './read-body.ts';
import { nameOf, type Turn } from './turn.ts';

// Each way in which a turn can end is one commit under the lease. They give false where the lease was lost.

function pollCommit(turn: Turn, next: PollState, result: string, status: Partial<SourceStatus> = {}): Commit {
  const { runtime, ref, feed, lease } = turn;
  const keys = runtime.broker.keys(ref.network);
  const commit = lease.finish(next);
  countPoll(commit, keys, ref.feed, result);
  writeSourceStatus(commit, keys, ref.feed, {
    polledAtMs: runtime.clock(),
    nextPollAtMs: notBeforeMs(feed, next),
    intervalSeconds: cadenceMs(feed, next) / 1000,
    failures: next.trouble?.failures ?? 0,
    paused: false,
    traceId: currentTraceId(),
    ...status,
  });
  return commit;
}

export async function recordGoodPoll(turn: Turn, next: PollState, reading: Reading, receivedAtMs: number) {
  const { runtime, ref, state } = turn;
  if (state.trouble) runtime.log.info(`Feed ${nameOf(ref)} answers well again`);
  if (reading.result !== 'accepted') return pollCommit(turn, next, reading.result).run(runtime.broker.redis);
  const { result, snapshot, review, timetableIds, forArchive } = reading;
  const status = { acceptedAtMs: receivedAtMs, snapshotTime: snapshot.time, ...review };
  const commit = pollCommit(turn, next, result, status);
  const record = { feed: ref.feed, format: 'gtfs-realtime', time: snapshot.time, receivedAtMs, timetableIds } as const;
  await archiveIn(commit, runtime, ref.network, record, forArchive);
  return appendToInbox(runtime.broker, ref, { message: { type: 'snapshot', snapshot }, receivedAtMs, review }, commit);
}

export async function recordBadPoll(turn: Turn, next: PollState, { code, message, advice }: InputError) {
  const { runtime, ref, state } = turn;
  const { broker, clock, log, redact } = runtime;
  const lastError = { code, message: redact(message), advice, atMs: clock() };
  if (!(await pollCommit(turn, next, code, { lastError }).run(broker.redis))) return false;
  const level = code === state.trouble?.code ? 'debug' : 'warn';
  log[level]({ code }, `Feed ${nameOf(ref)}: ${lastError.message} ${advice ?? ''}`.trim());
  return true;
}

export async function recordPause({ runtime, ref, state, lease }: Turn): Promise<void> {
  const { broker, log } = runtime;
  const commit = lease.finish({ ...state, isPaused: true });
  writeSourceStatus(commit, broker.keys(ref.network), ref.feed, { paused: true });
  await commit.run(broker.redis);
  if (!state.isPaused) log.warn(`Feed ${nameOf(ref)} is paused until the workers have caught up with their backlog`);
}
