import { DAY, HOUR, MINUTE } from '@linepulse/model';
import type { TimetableCheck, TimetableChecks } from '@linepulse/pipeline';
import { IMPORTER_EDITION } from '@linepulse/timetable';

export const CHECK_EVERY_MS = DAY * 1000;
const FIRST_RETRY_MS = 10_000;
const LONGEST_RETRY_MS = HOUR * 1000;
const LONGEST_RETRY_AFTER_MS = 6 * HOUR * 1000;

const POOR_SHARE = 0.9;
const FALL = 0.1;
const WAIT_AFTER_FALL_MS = 15 * MINUTE * 1000;
/** The timetable that explains a fall may be published hours after it. */
const WAIT_WHILE_POOR_MS = 2 * HOUR * 1000;

type Signals = TimetableChecks & { matchedShare: number | null };

export function isCheckDue({ last, requestedAtMs, matchedShare }: Signals, nowMs: number): boolean {
  if (!last || nowMs >= last.nextAtMs || (requestedAtMs ?? 0) > last.startedAtMs) return true;
  if (!last.error && isOutdated(last.imported)) return true;
  if (last.error || !isPoor(matchedShare)) return false;
  const hasFallen = matchedShare < (last.matchedShare ?? 1) - FALL;
  return nowMs - last.startedAtMs >= (hasFallen ? WAIT_AFTER_FALL_MS : WAIT_WHILE_POOR_MS);
}

/** Whether it was read by an importer that took less from the same files. */
export const isOutdated = (imported: TimetableCheck['imported']): boolean =>
  imported !== null && (imported.edition ?? 1) < IMPORTER_EDITION;

const isPoor = (share: number | null): share is number => share !== null && share < POOR_SHARE;

export function retryDelayMs(failures: number, retryAfterSeconds: number | null): number {
  const doubled = Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), LONGEST_RETRY_MS);
  return Math.max(doubled, Math.min((retryAfterSeconds ?? 0) * 1000, LONGEST_RETRY_AFTER_MS));
}

/** Some servers answer "not modified" for ever, so now and then the zip is fetched outright. */
export function trustsValidators(fetchedAtMs: number, matchedShare: number | null, nowMs: number): boolean {
  return nowMs - fetchedAtMs < (isPoor(matchedShare) ? 1 : 7) * DAY * 1000;
}
