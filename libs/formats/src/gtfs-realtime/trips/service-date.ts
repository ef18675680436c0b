import { addDays, HOUR, localDate, serviceDayStart } from '@linepulse/model';
import { type PlannedTrip, secondsAt, type Timetable } from '@linepulse/timetable';

const NEAR_SECONDS = 12 * HOUR;
/** Delays alone say little about the day, so the day before must fit closely. */
const NEAR_WITH_ONLY_DELAYS_SECONDS = HOUR;

/** What an entity shows of when its trip runs. */
export interface Evidence {
  /** The first stop time in the update, else the snapshot time. */
  time: number;
  kind: 'stop-time' | 'stop-delays' | 'none';
}

/** How far `time` lies outside the trip's planned span on a day. */
function distance(timetable: Timetable, trip: PlannedTrip, date: string, time: number): number {
  const seconds = time - serviceDayStart(date, timetable.timeZone);
  return Math.max(
    0,
    secondsAt(trip.departures, 0) - seconds,
    seconds - secondsAt(trip.arrivals, trip.arrivals.length - 1),
  );
}

function nearestDay(timetable: Timetable, trip: PlannedTrip, time: number): string {
  const today = localDate(time, timetable.timeZone);
  const distanceOn = (date: string) => distance(timetable, trip, date, time);
  if (distanceOn(today) === 0 && timetable.runsOn(trip, today)) return today;
  const near = [today, addDays(today, -1), addDays(today, 1)]
    .filter((date) => distanceOn(date) <= NEAR_SECONDS)
    .sort((one, other) => distanceOn(one) - distanceOn(other));
  return near.find((date) => timetable.runsOn(trip, date)) ?? near[0] ?? today;
}

/** Some feeds date a trip past midnight by the calendar, a day after its service date. */
function isCalendarDate(timetable: Timetable, trip: PlannedTrip, startDate: string, { time, kind }: Evidence): boolean {
  const away = distance(timetable, trip, startDate, time);
  if (away <= NEAR_SECONDS || kind === 'none') return false;
  const dayBeforeAway = distance(timetable, trip, addDays(startDate, -1), time);
  if (kind === 'stop-time') return dayBeforeAway < away;
  return startDate === localDate(time, timetable.timeZone) && dayBeforeAway <= NEAR_WITH_ONLY_DELAYS_SECONDS;
}

export function serviceDateOf(
  timetable: Timetable,
  trip: PlannedTrip,
  startDate: string | null,
  evidence: Evidence,
): string {
  if (startDate === null) return nearestDay(timetable, trip, evidence.time);
  return isCalendarDate(timetable, trip, startDate, evidence) ? addDays(startDate, -1) : startDate;
}
