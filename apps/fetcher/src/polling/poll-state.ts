import { createHash } from 'node:crypto';
import type { InputError, Random } from '@linepulse/base';
import type { HttpFeed } from '@linepulse/config';
import { type FeedClock, NEW_FEED_CLOCK } from '@linepulse/formats/gtfs-realtime';
import { HOUR, MINUTE } from '@linepulse/model';
import type { Listening } from '@linepulse/pipeline';
import { StatusError } from '../http/errors.ts';
import type { HttpResult } from '../http/fetch.ts';
import type { Validators } from '../http/headers.ts';

const DEFAULT_CADENCE_SECONDS = 20;
const MIN_WAIT_SECONDS = 5;
const MAX_WAIT_SECONDS = 300;
const JITTER = 0.2;
/** A mistaken header must not silence a feed for good, and one request an hour troubles no publisher. */
const MAX_RETRY_AFTER_SECONDS = HOUR;
const TRUST_NOT_MODIFIED_SECONDS = 5 * MINUTE;
const START_GAP_MS = 200;
/** Good polls that are further apart than both of these have a gap between them. */
const UNBROKEN = { cadences: 3, ms: 60_000 };

const bounded = (seconds: number): number => Math.min(Math.max(seconds, MIN_WAIT_SECONDS), MAX_WAIT_SECONDS);

/** The time from the start of one good poll to the start of the next. */
export function cadenceSeconds(intervalSeconds: number | null, maxAgeSeconds: number | null): number {
  return intervalSeconds ?? (maxAgeSeconds === null ? DEFAULT_CADENCE_SECONDS : bounded(maxAgeSeconds));
}

/** The wait after `failures` bad polls in a row. It is never shorter than the server asked for. */
export function backoffSeconds(failures: number, retryAfterSeconds: number | null, random: Random): number {
  const doubled = bounded(MIN_WAIT_SECONDS * 2 ** (failures - 1));
  const [shortest, longest] = [bounded(doubled * (1 - JITTER)), bounded(doubled * (1 + JITTER))];
  const jittered = shortest + random() * (longest - shortest);
  return Math.max(jittered, Math.min(retryAfterSeconds ?? 0, MAX_RETRY_AFTER_SECONDS));
}

/** Some servers answer 304 for ever, whatever their data does, so a long run of them is checked by asking outright. */
export function trustsValidators(notModifiedSinceMs: number | null, nowMs: number): boolean {
  return notModifiedSinceMs === null || nowMs - notModifiedSinceMs < TRUST_NOT_MODIFIED_SECONDS * 1000;
}

/** How often a feed's scheduler looks whether a poll is due. It never changes with backoff or `max-age`. */
export const tickMs = (intervalSeconds: number | null): number =>
  Math.round(1000 * Math.min(intervalSeconds ?? MIN_WAIT_SECONDS, MIN_WAIT_SECONDS));

/** Of `count` feeds that start together, a few start within a moment, and hundreds evenly over their cadence. */
export function startDelayMs(index: number, count: number, intervalSeconds: number | null): number {
  return Math.round(index * Math.min(START_GAP_MS, (cadenceSeconds(intervalSeconds, null) * 1000) / count));
}

/** In the feed's source hash. */
export const POLL_STATE_FIELD = 'poll-state';

/** What all fetchers remember of a feed between polls. It survives JSON. */
export interface PollState {
  feedClock: FeedClock;
  /** The request that all the rest is about; see `addressOf`. */
  address: string;
  validators: Validators | null;
  notModifiedSinceMs: number | null;
  maxAgeSeconds: number | null;
  /** The cadence counts from here: when the last good poll was due. */
  beatMs: number | null;
  lastRequestMs: number | null;
  /** Null once a poll has been good. */
  trouble: { code: string; failures: number; retryAtMs: number; failedAtMs?: number; askedUntilMs?: number } | null;
  isPaused: boolean;
  /** The good polls in a row, up to the last. */
  listening?: Listening;
  /** The code of the first thing that has kept the feed from being read since then. */
  interruptedBy?: string;
}

export interface Timing {
  startedAtMs: number;
  endedAtMs: number;
}

/** Changes with the URL or the headers. It is too short to give away a key that they hold. */
export const addressOf = ({ url, headers }: HttpFeed): string =>
  createHash('sha256')
    .update(JSON.stringify([url, headers]))
    .digest('hex')
    .slice(0, 8);

/** A feed keeps its clock when its address changes, as its snapshots must stay in order. */
export const newPollState = (address: string, feedClock = NEW_FEED_CLOCK): PollState => ({
  feedClock,
  address,
  validators: null,
  notModifiedSinceMs: null,
  maxAgeSeconds: null,
  beatMs: null,
  lastRequestMs: null,
  trouble: null,
  isPaused: false,
});

export const cadenceMs = (feed: HttpFeed, state: PollState): number =>
  cadenceSeconds(feed.intervalSeconds, state.maxAgeSeconds) * 1000;

/** Worked out from the config each time, so that a new interval holds at once. */
export function notBeforeMs(feed: HttpFeed, state: PollState): number {
  if (state.trouble) return state.trouble.retryAtMs;
  return state.beatMs === null ? 0 : state.beatMs + cadenceMs(feed, state);
}

/** Whoever restarts a fetcher has likely mended something, so only a wait that the publisher asked for outlasts that. */
export function afterStart(state: PollState, startedAtMs: number): PollState {
  const { trouble } = state;
  if (!trouble || (trouble.failedAtMs ?? 0) >= startedAtMs) return state;
  const askedUntilMs = trouble.askedUntilMs ?? (trouble.code === 'rate-limited' ? trouble.retryAtMs : 0);
  return { ...state, trouble: { ...trouble, retryAtMs: askedUntilMs } };
}

export const conditionsAt = (state: PollState, nowMs: number): Validators | null =>
  trustsValidators(state.notModifiedSinceMs, nowMs) ? state.validators : null;

export function afterGoodPoll(feed: HttpFeed, state: PollState, result: HttpResult<object>, timing: Timing): PollState {
  const { startedAtMs, endedAtMs } = timing;
  const dueAtMs = notBeforeMs(feed, state);
  // Small delays must not add up to a slower pace, and a long one must not be made up for by polls in a row.
  const isOnBeat = startedAtMs - dueAtMs <= cadenceMs(feed, state) / 4;
  const caching = result.modified
    ? { validators: result.validators, notModifiedSinceMs: null, maxAgeSeconds: result.maxAgeSeconds }
    : {
        notModifiedSinceMs: state.notModifiedSinceMs ?? endedAtMs,
        maxAgeSeconds: result.maxAgeSeconds ?? state.maxAgeSeconds,
      };
  const beatMs = isOnBeat ? dueAtMs : startedAtMs;
  const mended = { trouble: null, isPaused: false, interruptedBy: undefined };
  const listening = listeningUntil(feed, state, endedAtMs);
  return { ...state, ...caching, ...mended, beatMs, lastRequestMs: endedAtMs - startedAtMs, listening };
}

function listeningUntil(feed: HttpFeed, state: PollState, untilMs: number): Listening {
  const { listening, interruptedBy } = state;
  const longestMs = Math.max(UNBROKEN.ms, UNBROKEN.cadences * cadenceMs(feed, state));
  if (listening && !interruptedBy && untilMs - listening.untilMs <= longestMs) return { ...listening, untilMs };
  return { topic: null, sinceMs: untilMs, untilMs, after: interruptedBy ?? 'not-listening' };
}

export function afterBadPoll(
  feed: HttpFeed,
  state: PollState,
  error: InputError,
  { startedAtMs, endedAtMs }: Timing,
  random: Random,
): PollState {
  const { code } = error;
  const failures = (state.trouble?.failures ?? 0) + 1;
  const retryAfterSeconds = error instanceof StatusError ? error.retryAfterSeconds : null;
  const backoffMs = Math.ceil(backoffSeconds(failures, retryAfterSeconds, random) * 1000);
  // A server that finds the usual pace too fast is not asked again at a faster one, unless it names the time.
  const waitMs =
    code === 'rate-limited' && !retryAfterSeconds ? Math.max(backoffMs, cadenceMs(feed, state)) : backoffMs;
  const askedMs = retryAfterSeconds
    ? Math.min(retryAfterSeconds, MAX_RETRY_AFTER_SECONDS) * 1000
    : code === 'rate-limited'
      ? waitMs
      : 0;
  const trouble = {
    code,
    failures,
    retryAtMs: endedAtMs + waitMs,
    failedAtMs: endedAtMs,
    askedUntilMs: endedAtMs + askedMs,
  };
  return {
    ...state,
    lastRequestMs: endedAtMs - startedAtMs,
    trouble,
    isPaused: false,
    interruptedBy: state.interruptedBy ?? code,
  };
}
