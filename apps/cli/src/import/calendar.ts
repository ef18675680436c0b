import { range } from '@linepulse/base';
import { addDays, localDate } from '@linepulse/model';
import type { Body } from './body.ts';

/** As live, trips are still matched against a timetable for a week after it was replaced. */
const AFTERLIFE_DAYS = 7;

/** Which timetable each day of an import has. */
export interface Calendar {
  timeZone: string;
  idsByDate: Map<string, string>;
}

/** The days whose timetables matter on a date: itself, the week before, and the next. */
export const daysAround = (date: string): string[] => [
  ...range(AFTERLIFE_DAYS + 1).map((back) => addDays(date, -back)),
  addDays(date, 1),
];

/** Gives the ids of the timetables that a body is read with, the one in force first. */
export function timetableFinder({ timeZone, idsByDate }: Calendar): (body: Body) => string[] {
  let last = { date: '', ids: [] as string[] };
  return ({ time, timetableIds }) => {
    if (timetableIds?.length) return timetableIds;
    const date = localDate(time, timeZone);
    if (date !== last.date)
      last = { date, ids: [...new Set(daysAround(date).flatMap((day) => idsByDate.get(day) ?? []))] };
    return last.ids;
  };
}
