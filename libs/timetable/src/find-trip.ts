import type { PlannedTrip, Timetable } from './timetable.ts';

/** A timetabled trip on one day. */
export interface TripMatch {
  timetable: Timetable;
  planned: PlannedTrip;
  serviceDate: string;
}

export interface TripStart {
  line: string;
  direction: number | null;
  serviceDate: string;
  /** The first departure, in seconds into the service day. */
  startSeconds: number;
}

/** Whether a trip has times of its own to be late against. */
export const isMeasurable = (trip: PlannedTrip): boolean =>
  trip.pattern.sequences.length >= 2 && trip.frequencies.length === 0;

/** Whether the run of a frequency trip that starts then keeps the template's times, and not just a headway. */
export function hasExactTimes({ frequencies, pattern }: PlannedTrip, start: number): boolean {
  const holding = frequencies.filter(({ startSeconds, endSeconds }) => start >= startSeconds && start < endSeconds);
  const spans = holding.length > 0 ? holding : frequencies;
  return pattern.stops.length >= 2 && spans.length > 0 && spans.every(({ exactTimes }) => exactTimes);
}

export function onlyTripStarting(timetable: Timetable, start: TripStart): PlannedTrip | undefined {
  const { line, direction, serviceDate, startSeconds } = start;
  const fitting = timetable
    .tripsStarting(line, startSeconds)
    .filter((trip) => direction === null || trip.direction === null || trip.direction === direction)
    .filter((trip) => timetable.runsOn(trip, serviceDate));
  return fitting.length === 1 ? fitting[0] : undefined;
}

/** Finds a trip that is named without an id, in the first timetable where exactly one running that day fits. */
export function findTripByStart(timetables: readonly Timetable[], start: TripStart): TripMatch | null {
  for (const timetable of timetables) {
    const planned = onlyTripStarting(timetable, start);
    if (planned && isMeasurable(planned)) return { timetable, planned, serviceDate: start.serviceDate };
  }
  return null;
}
