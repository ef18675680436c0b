import { parseStartDate, secondsOfGtfsTime } from '@linepulse/model';
import { isMeasurable, onlyTripStarting, type PlannedTrip, type Timetable, type TripMatch } from '@linepulse/timetable';
import type { TripDescriptor } from '../decode/messages.ts';
import { type Evidence, serviceDateOf } from './service-date.ts';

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
