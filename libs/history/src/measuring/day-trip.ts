import { at } from '@linepulse/base';
import type { Occupancy } from '@linepulse/model';
import { BRIEF_STOP_SECONDS } from '@linepulse/observing';
import type { PlannedTrip, Stop, Timetable } from '@linepulse/timetable';

export interface ServiceDay {
  /** `YYYYMMDD`. */
  date: string;
  timeZone: string;
  /** The one that the day is judged by. */
  timetable: Timetable | null;
}

/** One instance of a planned trip. */
export interface Course {
  timetable: Timetable;
  trip: PlannedTrip;
  /** The instant that the trip's times count from. */
  origin: number;
  /** False for a trip that keeps a headway and no times: its origin only puts it in order. */
  isTimed: boolean;
  /** Set where the trip's stops are known only as far as it was seen. */
  mayGoOn?: boolean;
}

/** A trip of one service day, planned or seen or both, with what was seen of it call by call. */
export interface DayTrip {
  /** Null if no feed named it. */
  tripKey: string | null;
  tripId: string | null;
  line: string | null;
  direction: number | null;
  /** `listed` was named by a feed, but made no visit. */
  status: 'observed' | 'listed' | 'cancelled' | 'deleted' | 'never-seen';
  /** Null for a trip that the timetable gives no stops. */
  course: Course | null;
  /** Names the trip in the day's timetable that this one stands for. */
  slot: string | null;
  /** When it was first seen, or else planned to leave. */
  time: number;
  /** The planned stops, or else those visited. The times below go with them, and may stop short. */
  stops: readonly Pick<Stop, 'id' | 'station'>[];
  arrivals: (number | null)[];
  departures: (number | null)[];
  skippedCalls: number[];
  /** How full it was on leaving. */
  loads: ({ occupancy: Occupancy | null; occupancyPercent: number | null } | undefined)[];
}

export const plannedArrival = ({ origin, trip }: Course, call: number): number => origin + at(trip.arrivals, call);
export const plannedDeparture = ({ origin, trip }: Course, call: number): number => origin + at(trip.departures, call);

export const isLastCall = ({ course, stops }: DayTrip, call: number): boolean =>
  course !== null && !course.mayGoOn && call === stops.length - 1;

/** At its first stop, and where the timetable has it wait, a vehicle may leave long after it came. */
const waitsAt = (course: Course, call: number): boolean =>
  call === 0 || plannedDeparture(course, call) - plannedArrival(course, call) > BRIEF_STOP_SECONDS;

/** When it left a stop. The arrival stands in, except where vehicles wait. */
export const leavingTime = ({ course, arrivals, departures }: DayTrip, call: number): number | null =>
  departures[call] ?? (course && waitsAt(course, call) ? null : (arrivals[call] ?? null));

/** As `delayOfVisit`, but against the trip's course. */
export function delayAt(dayTrip: DayTrip, call: number): number | null {
  const { course } = dayTrip;
  const arrival = dayTrip.arrivals[call] ?? null;
  const departure = dayTrip.departures[call] ?? null;
  if (!course) return null;
  const isByArrival = arrival !== null && (isLastCall(dayTrip, call) || (departure === null && !waitsAt(course, call)));
  if (isByArrival) return arrival - plannedArrival(course, call);
  return departure === null ? null : departure - plannedDeparture(course, call);
}

/** When each call was made, or would have been at the delay last seen; before any was seen, at the first. */
export function expectedTimes(dayTrip: DayTrip, course: Course): number[] {
  const delays = dayTrip.stops.map((_, call) => delayAt(dayTrip, call));
  let carried = delays.find((delay) => delay !== null) ?? 0;
  return delays.map((delay, call) => {
    carried = delay ?? carried;
    return plannedDeparture(course, call) + carried;
  });
}
