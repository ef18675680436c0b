import { secondsOfGtfsTime } from '@linepulse/model';
import type { PlannedTrip, Timetable } from '@linepulse/timetable';
import type { TripDescriptor } from '../decode/messages.ts';
import { type Evidence, serviceDateOf } from './service-date.ts';
import { parseStartDate } from './start.ts';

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
const isMeasurable = (trip: PlannedTrip): boolean =>
  trip.pattern.sequences.length >= 2 && trip.frequencies.length === 0;

function onlyTripStarting(timetable: Timetable, start: TripStart): PlannedTrip | undefined {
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

function findIn(timetable: Timetable, trip: TripDescriptor, serviceDate: string | null): PlannedTrip | undefined {
  const byId = trip.tripId === null ? undefined : timetable.tripInTurn(trip.tripId);
  if (byId) return byId;
  const startSeconds = secondsOfGtfsTime(trip.startTime);
  if (trip.routeId === null || serviceDate === null || startSeconds === null) return undefined;
  return onlyTripStarting(timetable, { line: trip.routeId, direction: trip.directionId, serviceDate, startSeconds });
}

/** The first timetable that knows the trip, preferring one in which it runs that day. */
export function findTrip(timetables: readonly Timetable[], trip: TripDescriptor, evidence: Evidence): TripMatch | null {
  const startDate = parseStartDate(trip.startDate);
  let first: TripMatch | null = null;
  for (const timetable of timetables) {
    const planned = findIn(timetable, trip, startDate);
    if (!planned || !isMeasurable(planned)) continue;
    const match = { timetable, planned, serviceDate: serviceDateOf(timetable, planned, startDate, evidence) };
    if (timetables.length === 1 || timetable.runsOn(planned, match.serviceDate)) return match;
    first ??= match;
  }
  return first;
}
