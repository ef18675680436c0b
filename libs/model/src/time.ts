import { getOrCreate } from '@linepulse/base';
import { DateTime } from 'luxon';

export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Milliseconds since the epoch. Shells are handed one, so that tests can move time. */
export type Clock = () => number;

export const toSeconds = (ms: number): number => Math.floor(ms / 1000);

/** `2026-01-05T08:00:12Z`: the form of every instant that leaves the product. */
export const isoTime = (seconds: number): string => `${new Date(seconds * 1000).toISOString().slice(0, 19)}Z`;

export const isoOrNull = (time: number | null | undefined): string | null =>
  typeof time === 'number' ? isoTime(time) : null;

/** The start of the epoch-aligned span that holds `time`. */
export const floorTo = (time: number, spanSeconds: number): number => Math.floor(time / spanSeconds) * spanSeconds;

const DATE_FORMAT = 'yyyyMMdd';
const MAX_REMEMBERED = 10_000;

// A time zone lookup costs microseconds, and a snapshot asks the same few questions for every trip.
function remembered<Key, Value>(compute: (key: Key, zone: string) => Value): (key: Key, zone: string) => Value {
  const zones = new Map<string, Map<Key, Value>>();
  let last: { key: Key; zone: string; value: Value } | undefined;
  return (key, zone) => {
    if (last?.key === key && last.zone === zone) return last.value;
    let known = zones.get(zone);
    if (!known || known.size > MAX_REMEMBERED) {
      known = new Map();
      zones.set(zone, known);
    }
    last = { key, zone, value: known.get(key) ?? getOrCreate(known, key, () => compute(key, zone)) };
    return last.value;
  };
}

/** GTFS counts from noon minus twelve hours, which is not midnight on the days the clocks change. */
export const serviceDayStart = remembered(
  (serviceDate: string, zone) =>
    DateTime.fromFormat(serviceDate, DATE_FORMAT, { zone }).set({ hour: 12 }).toSeconds() - 12 * HOUR,
);

// Every time zone's midnight falls on a quarter hour.
const dateOfQuarterHour = remembered((time: number, zone) =>
  DateTime.fromSeconds(time, { zone }).toFormat(DATE_FORMAT),
);

/** The calendar date, as `YYYYMMDD`, at an instant. */
export const localDate = (time: number, zone: string): string => dateOfQuarterHour(floorTo(time, 15 * MINUTE), zone);

const hourOfQuarterHour = remembered((time: number, zone) => DateTime.fromSeconds(time, { zone }).hour);

/** The hour on the local clock, from 0 to 23. */
export const localHour = (time: number, zone: string): number => hourOfQuarterHour(floorTo(time, 15 * MINUTE), zone);

/** `20260105` as `2026-01-05`. */
export const isoDate = (date: string): string => date.replace(/(....)(..)(..)/, '$1-$2-$3');

export const addDays = (date: string, days: number): string =>
  localDate(serviceDayStart(date, 'utc') + days * DAY, 'utc');

/** From one local midnight to the next, around an instant. */
export function localDay(time: number, zone: string): { from: number; to: number } {
  const midnight = DateTime.fromSeconds(time, { zone }).startOf('day');
  return { from: midnight.toSeconds(), to: midnight.plus({ days: 1 }).startOf('day').toSeconds() };
}

/** Seconds into a service day as GTFS writes them: `25:10:00`. */
export const gtfsTime = (seconds: number): string =>
  [Math.floor(seconds / HOUR), Math.floor(seconds / MINUTE) % 60, seconds % 60]
    .map((part) => String(part).padStart(2, '0'))
    .join(':');

/** The inverse of `gtfsTime`, which also takes `8:05`; null for what is no time. */
export function secondsOfGtfsTime(text: string | null): number | null {
  // A national feed has one for each trip, nearly all as HH:MM:SS, and capturing their parts costs 2 % of reading it.
  if (text !== null && /^\d\d:[0-5]\d:[0-5]\d$/.test(text)) {
    return twoDigitsAt(text, 0) * HOUR + twoDigitsAt(text, 3) * MINUTE + twoDigitsAt(text, 6);
  }
  const parts = text === null ? null : /^\s*(\d{1,3}):([0-5]\d)(?::([0-5]\d))?\s*$/.exec(text);
  return parts ? Number(parts[1]) * HOUR + Number(parts[2]) * MINUTE + Number(parts[3] ?? 0) : null;
}

const twoDigitsAt = (text: string, index: number): number =>
  (text.charCodeAt(index) & 15) * 10 + (text.charCodeAt(index + 1) & 15);

/** Nearly every trip of a feed has the same date as the one before. */
let lastSoundDate: string | null = null;

/** A start date as `YYYYMMDD`; null if it is no date. */
export function parseStartDate(text: string | null): string | null {
  if (text === lastSoundDate) return lastSoundDate;
  const date = text?.length === 8 ? text : text?.trim().replace(/[-/]/g, '');
  if (!date || !/^[12]\d{7}$/.test(date) || Number.isNaN(serviceDayStart(date, 'utc'))) return null;
  lastSoundDate = date;
  return date;
}
