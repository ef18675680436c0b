import { ExplainedError, InputError, messageOf, sentenceOf } from '@linepulse/base';
import type { NetworkConfig } from '@linepulse/config';
import { every } from '@linepulse/engine';
import {
  type Runtime,
  readSourceStatus,
  readTimetableChecks,
  type TimetableCheck,
  writeTimetableCheck,
  writeTimetableProgress,
} from '@linepulse/pipeline';
import type { Release } from '@linepulse/timetable';
import { StatusError } from '../http/errors.ts';
import { ProgressDisplay } from './progress.ts';
import { refresh } from './refresh.ts';
import { CHECK_EVERY_MS, isCheckDue, retryDelayMs } from './schedule.ts';

const SHARE_PROGRESS_EVERY_MS = 1_000;

/** All that decides whether a network's timetable should be looked at. */
export async function readSignals({ broker }: Runtime, { id, feeds }: NetworkConfig) {
  const statuses = await Promise.all(feeds.map((feed) => readSourceStatus(broker, { network: id, feed: feed.id })));
  const shares = statuses.flatMap(({ matchedShare }) => matchedShare ?? []);
  return { ...(await readTimetableChecks(broker, id)), matchedShare: shares.length > 0 ? Math.min(...shares) : null };
}

/** Looks at a network's source if that is due, and gives null if not. A failed check throws its sentence. */
export async function checkTimetable(runtime: Runtime, config: NetworkConfig, signal: AbortSignal) {
  const { broker, clock, log } = runtime;
  const { id: network, gtfs: source } = config;
  const signals = await readSignals(runtime, config);
  if (!source || !isCheckDue(signals, clock())) return null;
  const { last, matchedShare, requestedAtMs } = signals;
  // The request may come from a machine whose clock is ahead.
  const startedAtMs = Math.max(clock(), requestedAtMs ?? 0);
  const known = last?.imported ?? null;

  /** Stores how the check went, and replaces the delayed job for the next one. */
  async function finish(delayMs: number, outcome: Omit<TimetableCheck, 'startedAtMs' | 'nextAtMs'>) {
    const nextAtMs = clock() + delayMs;
    await writeTimetableCheck(broker, network, { startedAtMs, nextAtMs, ...outcome });
    const queue = broker.queue('timetable');
    if (last) await queue.remove(`${network}@${last.nextAtMs}`);
    await queue.add(network, { network }, { jobId: `${network}@${nextAtMs}`, delay: delayMs });
  }

  // Progress is shown here, and to the API through Redis.
  const display = new ProgressDisplay(`Timetable of ${network}`, log);
  const sharing = every(SHARE_PROGRESS_EVERY_MS, 'Sharing the progress of an import', log, () =>
    writeTimetableProgress(broker, network, display.latest),
  );
  try {
    const task = { runtime, network, source, matchedShare, signal, onProgress: display.show.bind(display) };
    const { imported, added } = await refresh(task, known).finally(() => display.close());
    if (added) announce(runtime, network, added);
    await finish(CHECK_EVERY_MS, { matchedShare: added ? null : matchedShare, failures: 0, error: null, imported });
    return added ? 'imported' : 'unchanged';
  } catch (cause) {
    if (signal.aborted) return null;
    const error = explain(cause, runtime);
    const { code } = error;
    const failures = (last?.failures ?? 0) + 1;
    const delayMs = retryDelayMs(failures, cause instanceof StatusError ? cause.retryAfterSeconds : null);
    log[code === last?.error?.code ? 'debug' : 'warn']({ code }, `Timetable of ${network}: ${sentenceOf(error)}`);
    const failingSinceMs = last?.failingSinceMs ?? startedAtMs;
    await finish(delayMs, { matchedShare, failures, failingSinceMs, error, imported: known });
    throw new ExplainedError(code, sentenceOf(error));
  } finally {
    await sharing.stop();
    await writeTimetableProgress(broker, network, null);
  }
}

function explain(cause: unknown, { redact }: Runtime) {
  if (cause instanceof InputError) return { code: cause.code, message: redact(cause.message), advice: cause.advice };
  return {
    code: 'timetable-not-imported',
    message: redact(`The timetable could not be imported: ${messageOf(cause)}.`),
    advice: 'Check that the database is running, and that the machine has memory and disk to spare.',
  };
}

function announce({ log }: Runtime, network: string, { timetable, startsAtMs, importedAtMs }: Release): void {
  const { lineCount, stopCount, tripCount, dates, findings } = timetable;
  const use = startsAtMs > importedAtMs ? `waits for its first day, ${dates?.first}` : 'is in use';
  log.info(`A timetable of ${network} with ${lineCount} lines, ${stopCount} stops and ${tripCount} trips ${use}`);
  for (const { code, message, count, example } of findings) {
    log.warn({ code, count, example }, `Timetable of ${network}: ${message}`);
  }
}
