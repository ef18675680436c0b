import type { Random } from '@linepulse/base';
import { HOUR, MINUTE } from '@linepulse/model';

const DEFAULT_CADENCE_SECONDS = 20;
const MIN_WAIT_SECONDS = 5;
const MAX_WAIT_SECONDS = 300;
const JITTER = 0.2;
/** A mistaken header must not silence a feed for good, and one request an hour troubles no publisher. */
const MAX_RETRY_AFTER_SECONDS = HOUR;
const TRUST_NOT_MODIFIED_SECONDS = 5 * MINUTE;
const START_GAP_MS = 200;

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
