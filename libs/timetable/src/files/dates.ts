import { InputError } from '@linepulse/base';
import { DateTime } from 'luxon';

export const DATE_ADVICE = 'Write dates as YYYYMMDD, such as 20270310.';

const COMPACT = /^(\d{4})(\d\d)(\d\d)(?:[.,]0+)?$/;
const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/;
/** Wherever dates have dots, the day comes first. */
const DOTTED = /^(\d\d?)\. ?(\d\d?)\. ?(\d{4})$/;
const EITHER_ORDER = /^(\d\d?)[-/](\d\d?)[-/](\d{4})$/;
const MIDNIGHT = /[ T](?:0?0:00(?::00(?:\.0+)?)?Z?|12:00(?::00)? AM)$/i;
const WITH_MONTH_NAMES = ['d MMM yyyy', 'd MMMM yyyy', 'MMM d yyyy', 'MMMM d yyyy', 'd MMM yy'];
const MAX_DATE_LENGTH = 40;

/**
 * Reads all the dates of one file, as numbers such as 20270310, or null where a text is no date.
 * They come together because 10/03/2027 has a meaning only beside a date such as 31/12/2027.
 */
export function parseDates(texts: readonly string[], file: string): (number | null)[] {
  const readings = texts.map((text) =>
    readingsOf(text.slice(0, MAX_DATE_LENGTH).normalize('NFKC').replace(MIDNIGHT, '')),
  );
  const dayFirst = readings.some((date) => date.dayFirst !== null && date.monthFirst === null);
  const monthFirst = readings.some((date) => date.monthFirst !== null && date.dayFirst === null);
  return readings.map((date, index) => {
    if (date.dayFirst === null || date.monthFirst === null || date.dayFirst === date.monthFirst) {
      return date.dayFirst ?? date.monthFirst;
    }
    if (dayFirst !== monthFirst) return dayFirst ? date.dayFirst : date.monthFirst;
    const message = `${file}: the date ${texts[index]} is ambiguous, as either the day or the month could come first.`;
    throw new InputError('timetable-ambiguous', message, DATE_ADVICE);
  });
}

function readingsOf(text: string): { dayFirst: number | null; monthFirst: number | null } {
  const [, one, other, year] = EITHER_ORDER.exec(text) ?? [];
  if (year) return { dayFirst: dateOf(year, other, one), monthFirst: dateOf(year, one, other) };
  const date = plainDate(text);
  return { dayFirst: date, monthFirst: date };
}

function plainDate(text: string): number | null {
  const [, year, month, day] = COMPACT.exec(text) ?? YEAR_FIRST.exec(text.replace(DOTTED, '$3-$2-$1')) ?? [];
  if (year) return dateOf(year, month, day);
  if (!/[a-z]{3}/i.test(text)) return null;
  const words = text.replace(/[\s,./-]+/g, ' ');
  const named = WITH_MONTH_NAMES.map((format) => DateTime.fromFormat(words, format, { zone: 'utc', locale: 'en' }));
  return numberOf(named.find((date) => date.isValid));
}

const dateOf = (year: string, month?: string, day?: string) =>
  numberOf(DateTime.utc(Number(year), Number(month), Number(day)));

const numberOf = (date: DateTime | undefined) =>
  date?.isValid && date.year >= 1000 ? date.year * 10_000 + date.month * 100 + date.day : null;
