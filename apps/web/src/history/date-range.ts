import { DAY, HOUR } from '@linepulse/model';
import { DateTime } from 'luxon';
import { useSettings } from '../api/queries.ts';
import { inZone } from '../format/time.ts';
import { useLatestTime, useNetwork } from '../shell/network.ts';
import { useParameters } from '../shell/urls.ts';

/** In the small hours, most trips still belong to the day before. */
const NIGHT_SECONDS = 4 * HOUR;
const MOST_DAYS_BY_WINDOW = 2;
const MOST_DAYS_BY_HOUR = 14;
/** By default, only hourly figures are kept for longer. */
const WINDOWS_KEPT_DAYS = 29;

export const isoDate = (date: DateTime) => date.toFormat('yyyy-MM-dd');

/** The dates in the URL, both included. Without any, the latest days of data. */
export function useDateRange(defaultDays = 1) {
  const { timeZone } = useNetwork();
  const latest = useLatestTime();
  const parameters = useParameters();
  const windowSeconds = useSettings().data?.windowSeconds ?? HOUR;
  const dateIn = (name: string) => {
    const date = DateTime.fromFormat(parameters.get(name) ?? '', 'yyyy-MM-dd', { zone: timeZone });
    return date.isValid ? date : undefined;
  };
  const today = inZone(latest, timeZone).startOf('day');
  const firstOfLast = (days: number) =>
    days === 1 ? inZone(latest - NIGHT_SECONDS, timeZone).startOf('day') : today.minus({ days: days - 1 });
  const ends = [dateIn('from') ?? dateIn('to') ?? firstOfLast(defaultDays), dateIn('to') ?? today] as const;
  const [first, last] = [DateTime.min(...ends), DateTime.max(...ends)];
  const end = last.plus({ days: 1 });
  const days = end.diff(first, 'days').days;
  const isFine = days <= MOST_DAYS_BY_WINDOW && today.diff(first, 'days').days < WINDOWS_KEPT_DAYS;
  return {
    today,
    lastDays: (count: number) => ({ from: isoDate(firstOfLast(count)), to: isoDate(today) }),
    /** For figures by service date. */
    dates: { from: isoDate(first), to: isoDate(last) },
    /** For figures by time, whose `to` is not included. */
    times: { from: isoDate(first), to: isoDate(end) },
    /** For links, so that the next page keeps the range. */
    chosen: { from: parameters.get('from'), to: parameters.get('to') },
    start: first.toSeconds(),
    end: Math.min(end.toSeconds(), latest),
    stepSeconds: isFine ? windowSeconds : days <= MOST_DAYS_BY_HOUR ? HOUR : DAY,
  };
}
