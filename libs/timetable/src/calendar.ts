import { addDays, DAY, serviceDayStart } from '@linepulse/model';
import type { Service } from './content.ts';
import type { Timetable } from './timetable.ts';

/** Counted from Monday, as calendar.txt is. */
const weekdayOf = (date: string) => new Date((serviceDayStart(date, 'utc') - DAY) * 1000).getUTCDay();

export function serviceRunsOn({ period, added, removed }: Service, serviceDate: string): boolean {
  const date = Number(serviceDate);
  const inPeriod = period !== null && period.first <= date && date <= period.last;
  return inPeriod && period.weekdays[weekdayOf(serviceDate)] ? !removed.includes(date) : added.includes(date);
}

/** The first and last days on which any of `services` runs. */
export function serviceDates(services: readonly Service[]): Timetable['dates'] {
  let first = Number.POSITIVE_INFINITY;
  let last = Number.NEGATIVE_INFINITY;
  for (const service of services) {
    const { period, added } = service;
    const earliest = period && period.first < first ? firstRunningDay(service, period.first, 1) : [];
    const latest = period && period.last > last ? firstRunningDay(service, period.last, -1) : [];
    for (const date of [...earliest, ...latest, ...added]) {
      first = Math.min(first, date);
      last = Math.max(last, date);
    }
  }
  return first <= last ? { first: String(first), last: String(last) } : null;
}

/** A weekday service may be dated from a Saturday, or have its first weeks taken out. */
function firstRunningDay(service: Service, from: number, step: 1 | -1): number[] {
  const removed = new Set(service.removed);
  const weekly = { ...service, added: [], removed: [] };
  let date = String(from);
  for (let days = 0; days < 7 * (removed.size + 1); days++) {
    if (serviceRunsOn(weekly, date) && !removed.has(Number(date))) return [Number(date)];
    date = addDays(date, step);
  }
  return [];
}
