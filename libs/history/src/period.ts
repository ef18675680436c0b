import { InputError } from '@linepulse/base';
import { addDays, isoDate, localDate } from '@linepulse/model';
import { DateTime } from 'luxon';

/** As typed: one day, or the ends of a range. */
export interface PeriodText {
  date?: string | undefined;
  from?: string | undefined;
  to?: string | undefined;
}

export interface Period {
  /** Service dates as `YYYYMMDD`, both included. */
  fromDate: string;
  toDate: string;
  /** Set where an end was given as a time. `toTime` is not included. */
  fromTime: number | null;
  toTime: number | null;
}

interface Calendar {
  zone: string;
  today: string;
  /** The latest day of data. */
  latest: string;
}

const UNAMBIGUOUS = ['yyyyMMdd', 'yyyy M d', 'd MMM yyyy', 'd MMMM yyyy', 'MMM d yyyy', 'MMMM d yyyy'];

const invalid = (message: string, advice: string) => new InputError('invalid-period', message, advice);

/** The dates that some text can stand for. With dots between the numbers, the day comes first everywhere. */
function readingsOf(text: string): string[] {
  const words = text
    .replace(/(?<=\d)(st|nd|rd|th)\b/i, '')
    .replace(/[\s,./\p{Dash}]+/gu, ' ')
    .trim();
  const formats = [...UNAMBIGUOUS, 'd M yyyy', ...(text.includes('.') ? [] : ['M d yyyy'])];
  const dates = formats.map((format) => DateTime.fromFormat(words, format, { zone: 'utc', locale: 'en' }));
  return [
    ...new Set(
      dates
        .filter(({ isValid, year }) => isValid && year >= 1970 && year < 3000)
        .map((date) => date.toFormat('yyyyMMdd')),
    ),
  ];
}

function endOf(typed: string, { zone, today }: Calendar): { date: string; time: number | null } {
  const text = typed.trim();
  const daysAgo = ['today', 'yesterday'].indexOf(text.toLowerCase());
  if (daysAgo >= 0) return { date: addDays(today, -daysAgo), time: null };
  if (/^[12]\d{3}-\d\d-\d\d[T ]\d\d/i.test(text)) {
    // In a URL, a plus sign that was not escaped arrives as a space.
    const instant = DateTime.fromISO(`${text.slice(0, 10)}T${text.slice(11).replace(/ \+?/, '+')}`, { zone });
    if (instant.isValid) return { date: localDate(instant.toSeconds(), zone), time: instant.toSeconds() };
  }
  const [date, other] = readingsOf(text);
  if (date && other) throw invalid(`"${text}" may be ${isoDate(date)} or ${isoDate(other)}.`, 'Write it year first.');
  if (date) return { date, time: null };
  throw invalid(`"${text}" is not a date.`, 'Write it as 2026-01-05, 5 Jan 2026, today or yesterday.');
}

/** Without `to`, a range runs to the latest day of data. Without `from`, it is one day. */
export function periodOf({ date, from = date, to = date }: PeriodText, calendar: Calendar): Period {
  if (date !== undefined && (from !== date || to !== date)) {
    throw invalid('Both one date and a range were given.', 'Give "date", or else "from" and "to".');
  }
  const [first, last] = [from, to].map((text) => (text === undefined ? undefined : endOf(text, calendar)));
  const [fromTime, toTime] = date === undefined ? [first?.time ?? null, last?.time ?? null] : [null, null];
  const lastDate = toTime === null ? last?.date : localDate(toTime - 1, calendar.zone);
  const toDate = lastDate ?? (first && first.date > calendar.latest ? first.date : calendar.latest);
  const fromDate = first?.date ?? toDate;
  if (fromDate > toDate || (fromTime ?? -1) >= (toTime ?? Number.POSITIVE_INFINITY)) {
    throw invalid('The range ends before it begins.', 'Swap "from" and "to".');
  }
  return { fromDate, toDate, fromTime, toTime };
}
