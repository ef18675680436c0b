import { basename } from 'node:path';
import { DateTime } from 'luxon';

const EPOCH = /(?<!\d)(1\d{9})(\d{3})?(?!\d)/;
const DATE_AND_TIME =
  /(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)[-_T ]?(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d)(?:[.,]\d+)?)?(Z|[+-]\d\d:?\d\d)?(?!\d)/i;

/** The time in a file's name. One written without a zone is read as UTC, and is not `certain`. */
export function timeInName(path: string): { ms: number; certain: boolean } | null {
  const name = basename(path);
  const [, seconds, millis = '000'] = EPOCH.exec(name) ?? [];
  if (seconds) return { ms: Number(seconds + millis), certain: true };
  const [, year, month, day, hour, minute, second = '00', zone] = DATE_AND_TIME.exec(name) ?? [];
  const time = DateTime.fromISO(`${year}-${month}-${day}T${hour}:${minute}:${second}${zone ?? 'Z'}`);
  return time.isValid ? { ms: time.toMillis(), certain: zone !== undefined } : null;
}

/**
 * When a saved snapshot was received. Copying a file changes its modification time and a name may be in local time,
 * so neither overrules a header; they only stand in for a missing one.
 */
export function receiptTimeMs(path: string, modifiedAtMs: number, headerTime: number | null): number {
  const named = timeInName(path);
  if (named?.certain) return named.ms;
  return headerTime === null ? (named?.ms ?? modifiedAtMs) : headerTime * 1000;
}
