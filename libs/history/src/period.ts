import { type Calendar, invalidRange, localDate, readRange } from '@linepulse/model';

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

/** Without `to`, a range runs to `latest`, the latest day of data. Without `from`, it is one day. */
export function periodOf(
  { date, from = date, to = date }: PeriodText,
  calendar: Calendar & { latest: string },
): Period {
  if (date !== undefined && (from !== date || to !== date)) {
    throw invalidRange('Both one date and a range were given.', 'Give "date", or else "from" and "to".');
  }
  const { first, last } = readRange(date === undefined ? { from, to } : { from }, calendar);
  if (date !== undefined && first) return { fromDate: first.date, toDate: first.date, fromTime: null, toTime: null };
  const [fromTime, toTime] = [first?.time ?? null, last?.time ?? null];
  const lastDate = toTime === null ? last?.date : localDate(Math.ceil(toTime) - 1, calendar.zone);
  const toDate = lastDate ?? (first && first.date > calendar.latest ? first.date : calendar.latest);
  return { fromDate: first?.date ?? toDate, toDate, fromTime, toTime };
}
