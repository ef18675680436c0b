import { addDays, HOUR, localDate, serviceDayStart } from '@linepulse/model';
import { secondsAt, type TripMatch } from '@linepulse/timetable';

const NIGHT_ENDS_SECONDS = 6 * HOUR;
const NEAR_WHEN_WRAPPED_SECONDS = 3 * HOUR;
const NEAR_SECONDS = 12 * HOUR;
/** Without a stop time little tells the day, so the day before must fit closely. */
const NEAR_WITHOUT_TIMES_SECONDS = HOUR;

/** What an entity shows of when its trip runs. */
export interface Evidence {
  /** The first stop time in the update, else the snapshot time. */
  time: number;
  kind: 'stop-time' | 'stop-delays' | 'none';
}

type Run = Omit<TripMatch, 'serviceDate'> & { shiftSeconds: number };

/** How far `time` lies outside the trip's planned span on a day. */
function distance({ timetable, planned, shiftSeconds }: Run, date: string, time: number): number {
  const seconds = time - serviceDayStart(date, timetable.timeZone) - shiftSeconds;
  const { departures, arrivals } = planned;
  return Math.max(0, secondsAt(departures, 0) - seconds, seconds - secondsAt(arrivals, arrivals.length - 1));
}

function nearestDay(run: Run, time: number): string {
  const { timetable, planned } = run;
  const today = localDate(time, timetable.timeZone);
  const distanceOn = (date: string) => distance(run, date, time);
  if (distanceOn(today) === 0 && timetable.runsOn(planned, today)) return today;
  const near = [today, addDays(today, -1), addDays(today, 1)]
    .filter((date) => distanceOn(date) <= NEAR_SECONDS)
    .sort((one, other) => distanceOn(one) - distanceOn(other));
  return near.find((date) => timetable.runsOn(planned, date)) ?? near[0] ?? today;
}

/** Some feeds date a trip past midnight by the calendar, a day after its service date. */
function isCalendarDate(run: Run, startDate: string, { time, kind }: Evidence): boolean {
  const away = distance(run, startDate, time);
  if (away <= NEAR_SECONDS) return false;
  const dayBeforeAway = distance(run, addDays(startDate, -1), time);
  if (kind === 'stop-time') return dayBeforeAway < away;
  return startDate === localDate(time, run.timetable.timeZone) && dayBeforeAway <= NEAR_WITHOUT_TIMES_SECONDS;
}

/** A spreadsheet turns 24:10 into 00:10. The timetable then has the trip a day before the feed shows it running. */
function isWrapped(run: Run, startDate: string, { time, kind }: Evidence): boolean {
  if (kind === 'none' || run.shiftSeconds !== 0 || secondsAt(run.planned.departures, 0) >= NIGHT_ENDS_SECONDS)
    return false;
  return distance(run, addDays(startDate, 1), time) <= NEAR_WHEN_WRAPPED_SECONDS;
}

export function serviceDateOf(run: Run, startDate: string | null, evidence: Evidence): string {
  if (startDate === null) return nearestDay(run, evidence.time);
  if (isWrapped(run, startDate, evidence)) return addDays(startDate, 1);
  return isCalendarDate(run, startDate, evidence) ? addDays(startDate, -1) : startDate;
}
