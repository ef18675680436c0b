import { InputError, messageOf } from '@linepulse/base';
import { FEED_LIMITS } from '@linepulse/formats/gtfs-realtime';
import { releaseBody } from '@linepulse/pipeline';
import { inSpan } from '@linepulse/telemetry';
import type { Timetable } from '@linepulse/timetable';
import { fetchBody } from '../http/fetch.ts';
import { afterBadPoll, afterGoodPoll, conditionsAt } from './poll-state.ts';
import { type Reading, readBody } from './read-body.ts';
import { recordBadPoll, recordGoodPoll } from './record.ts';
import { nameOf, type Turn } from './turn.ts';

export interface PollOutcome {
  /** `accepted`, `not-modified`, `duplicate`, `regressed`, or the code of a bad poll. */
  result: string;
  isBad: boolean;
}

class LeaseLost extends Error {}

/** Asks the publisher once and records what came of it. Gives null if the lease was lost, and nothing was written. */
export async function poll(turn: Turn, timetables: readonly Timetable[]): Promise<PollOutcome | null> {
  const { runtime, ref, feed, state, lease, host, stopping, abandoned } = turn;
  const { clock } = runtime;
  let startedAtMs = clock();

  async function request() {
    // A fetcher may have been frozen while it waited for its turn at the host.
    if (!(await lease.isStillHeld())) throw new LeaseLost();
    startedAtMs = clock();
    const { url, headers } = feed;
    const validators = conditionsAt(state, startedAtMs);
    return fetchBody({ url, headers, validators, maxBytes: FEED_LIMITS.bodyBytes, signal: abandoned });
  }

  try {
    const response = await inSpan('fetch', ref, () => host.spend(state, stopping, request));
    const receivedAtMs = clock();
    const { feedClock } = state;
    const reading: Reading = response.modified
      ? await inSpan('decode', ref, async () =>
          readBody(runtime, { body: response, receivedAtMs, feedClock, timetables }),
        )
      : { result: 'not-modified', feedClock };
    const timing = { startedAtMs, endedAtMs: receivedAtMs };
    const next = { ...afterGoodPoll(feed, state, response, timing), feedClock: reading.feedClock };
    const isRecorded = await recordGoodPoll(turn, next, reading, receivedAtMs);
    if (response.modified) await releaseBody(response.bytes, reading.result === 'accepted' ? reading.forArchive : null);
    return isRecorded ? { result: reading.result, isBad: false } : null;
  } catch (cause) {
    if (cause instanceof LeaseLost) return null;
    if (stopping.aborted && !(cause instanceof InputError)) throw cause;
    const error = cause instanceof InputError ? cause : ownFault(turn, cause);
    const next = afterBadPoll(feed, state, error, { startedAtMs, endedAtMs: clock() }, Math.random);
    return (await recordBadPoll(turn, next, error)) ? { result: error.code, isBad: true } : null;
  }
}

/** Counted like any bad poll, so that it shows in the feed's status and the publisher is spared by the backoff. */
function ownFault({ runtime, ref }: Turn, cause: unknown): InputError {
  runtime.log.error({ err: cause }, `The poll of ${nameOf(ref)} failed`);
  const advice = "The fault is not the feed's. The fetcher's log has the details.";
  return new InputError('internal-error', `Linepulse could not finish the poll: ${messageOf(cause)}`, advice);
}
