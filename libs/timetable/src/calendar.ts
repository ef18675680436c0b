import { DAY, serviceDayStart } from '@linepulse/model';
import type { Service } from './content.ts';
import type { Timetable } from './timetable.ts';

/** 1 January 1970 was a Thursday, and the week starts on Monday. */
const EPOCH_WEEKDAY = 3;

export function serviceRunsOn({ periods, added, removed }: Service, serviceDate: string): boolean {
  const date = Number(serviceDate);
  if (added.includes(date)) return true;
  const weekday = (((serviceDayStart(serviceDate, 'utc') / DAY + EPOCH_WEEKDAY) % 7) + 7) % 7;
  return (
    periods.some(({ first, last, weekdays }) => first <= date && date <= last && weekdays[weekday]) &&
    !removed.includes(date)
  );
}

/** The span of the calendar. Periods that run on no weekday are placeholders, and do not count. */
export function serviceDates(services: readonly Service[]): Timetable['dates'] {
  const dates = services.flatMap(({ periods, added }) =>
    periods.flatMap(({ first, last, weekdays }) => (weekdays.includes(true) ? [first, last] : [])).concat(added),
  );
  if (dates.length === 0) return null;
  return {
    first: String(dates.reduce((a, b) => Math.min(a, b))),
    last: String(dates.reduce((a, b) => Math.max(a, b))),
  };
}
