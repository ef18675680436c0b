import { InputError } from '@linepulse/base';
import { DateTime } from 'luxon';
import { addDays, HOUR, isoDate, localDate, localDay, serviceDayStart } from './time.ts';

/** Where and when a range was typed. `today` is `YYYYMMDD`. */
export interface Calendar {
  zone: string;
  today: string;
}

/** One end of a range: a whole day, or an instant on that day. */
interface End {
  date: string;
  time: number | null;
}

const UNAMBIGUOUS = ['yyyyMMdd', 'yyyy M d', 'd MMM yyyy', 'd MMMM yyyy', 'MMM d yyyy', 'MMMM d yyyy'];

export const invalidRange = (message: string, advice: string) => new InputError('invalid-period', message, advice);

/** The dates that some text can stand for, as `YYYYMMDD`. With dots between the numbers, the day comes first everywhere. */
export function datesMeantBy(text: string): string[] {
  const words = text
    .replace(/(?<=\d)(st|nd|rd|th)\b/i, '')
    .replace(/[\s,./\p{Dash}]+/gu, ' ')
    .trim();
  const formats = [...UNAMBIGUOUS, 'd M yyyy', ...(text.includes('.') ? [] : ['M d yyyy'])];
  const dates = formats.map((format) => DateTime.fromFormat(words, format, { zone: 'utc', locale: 'en' }));
  return [
    ...new Set(
      dates
        .filter(({ isValid, year }) => isValid && year >= 1000 && year < 3000)
        .map((date) => date.toFormat('yyyyMMdd')),
    ),
  ];
}

/** An ISO 8601 date with a time of day, in seconds since the epoch; null for other text. */
export function readInstant(text: string, zone: string): number | null {
  const [, date, time] = /^([12]\d{3}-?\d\d-?\d\d)[T ](\d\d.*)$/i.exec(text) ?? [];
  if (time === undefined) return null;
  // In a URL, a plus sign that was not escaped arrives as a space.
  const instant = DateTime.fromISO(`${date}T${time.replace(/ (?=\d)/, '+').replace(' ', '')}`, { zone });
  return instant.isValid ? instant.toSeconds() : null;
}

function readEnd(text: string, { zone, today }: Calendar): End {
  const daysAgo = ['today', 'yesterday'].indexOf(text.toLowerCase());
  if (daysAgo >= 0) return { date: addDays(today, -daysAgo), time: null };
  const time = readInstant(text, zone);
  if (time !== null) return { date: localDate(time, zone), time };
  const [, day = text, hour, rest] = /^(.*?),? (\d\d?)(:\d\d.*)$/.exec(text) ?? [];
  const [date, other] = datesMeantBy(day);
  if (date && other)
    throw invalidRange(`"${day}" may be ${isoDate(date)} or ${isoDate(other)}.`, 'Write it year first.');
  if (date && hour === undefined) return { date, time: null };
  const onDate = date ? readInstant(`${date} ${hour?.padStart(2, '0')}${rest}`, zone) : null;
  if (onDate !== null) return { date: localDate(onDate, zone), time: onDate };
  const advice = 'Write it as 2026-01-05, 5 Jan 2026, today or yesterday, or with a time as 2026-01-05 17:30.';
  throw invalidRange(`"${text}" is not a date.`, advice);
}

/**
 * Reads the ends of a range as typed. A date takes its whole day in, and an instant as `to` is left out. `from` and
 * `to` are seconds since the epoch; an end that was not given stays undefined, for the caller to choose.
 */
export function readRange(typed: { from?: string | undefined; to?: string | undefined }, calendar: Calendar) {
  const [first, last] = [typed.from, typed.to].map((text) =>
    text === undefined ? text : readEnd(text.trim(), calendar),
  );
  const dayOf = ({ date }: End) => localDay(serviceDayStart(date, calendar.zone) + 12 * HOUR, calendar.zone);
  const from = first && (first.time ?? dayOf(first).from);
  const to = last && (last.time ?? dayOf(last).to);
  if (from !== undefined && to !== undefined && from >= to) {
    throw invalidRange('The range ends before it begins.', 'Swap "from" and "to".');
  }
  return { first, last, from, to };
}
