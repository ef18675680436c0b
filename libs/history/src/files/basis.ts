import { createHash } from 'node:crypto';
import { DAY, HOUR, serviceDayStart } from '@linepulse/model';
import { clipped, type StoredDay } from '../history.ts';
import { plannedArrival, type ServiceDay } from '../measuring/day-trip.ts';
import { coursesOf } from '../measuring/line-day.ts';

/** Raise it when the verdicts or the columns change, and every file is made again. */
const FORMAT = 1;

export const digestOf = (facts: unknown[]) =>
  createHash('sha256').update(JSON.stringify(facts)).digest('hex').slice(0, 16);

/** Differs between files of one day that cannot stand in for each other even for a moment. */
export const planOf = ({ timetable, timeZone }: StoredDay): string => digestOf([FORMAT, timetable?.id, timeZone]);

/** Differs when anything does that a day's rows are made from, up to a time. */
export function basisOf(day: StoredDay, until: number): string {
  // A feed that was added later has nothing to say of this day.
  const watches = day.feeds
    .map(({ stretches, lineHashes, unmatched = [] }) => ({
      stretches: clipped(stretches, 0, until),
      lineCount: lineHashes.size,
      unmatched: unmatched
        .filter(([, since]) => since < until)
        .map(([line, since, end]) => [line, since, Math.min(end, until)]),
    }))
    .filter(({ stretches, lineCount }) => stretches.length + lineCount > 0);
  return digestOf([planOf(day), day.revision, day.writtenAt, watches]);
}

/** When a day closes: an hour after its last planned arrival, to allow for delays. */
export function endOf({ date, timeZone, timetable }: ServiceDay): number {
  const courses = timetable ? [...timetable.lines.keys()].flatMap((line) => coursesOf(timetable, date, line)) : [];
  const arrivals = courses.map((course) => plannedArrival(course, course.trip.arrivals.length - 1));
  return arrivals.reduce((a, b) => Math.max(a, b), serviceDayStart(date, timeZone) + DAY) + HOUR;
}
