import { DAY, MINUTE, parseStartDate, secondsOfGtfsTime } from '@linepulse/model';
import {
  hasExactTimes,
  isMeasurable,
  onlyTripStarting,
  type PlannedTrip,
  secondsAt,
  type Timetable,
  type TripMatch,
} from '@linepulse/timetable';
import type { TripDescriptor, TripMessage } from '../decode/messages.ts';
import { type Evidence, serviceDateOf } from './service-date.ts';

/** What a feed says of a trip that the timetable does not say of the trip with that id. */
export type Contradiction = 'start-time' | 'service-day';

/** A trip with a plan, on its day. */
export interface Match extends TripMatch {
  /** How far a run of a template is from the template's own times. */
  shiftSeconds: number;
  contradiction: Contradiction | null;
}

export const firstDepartureOf = (trip: PlannedTrip): number => secondsAt(trip.departures, 0);

function matchOn(
  timetable: Timetable,
  planned: PlannedTrip,
  date: string | null,
  evidence: Evidence,
  shift = 0,
): Match {
  const match = { timetable, planned, serviceDate: '', shiftSeconds: shift, contradiction: null };
  match.serviceDate = serviceDateOf(match, date, evidence);
  return match;
}

/** Some feeds write 25:10 as 01:10. */
function startsOtherwise(planned: PlannedTrip, startSeconds: number): boolean {
  const apart = Math.abs(startSeconds - firstDepartureOf(planned)) % DAY;
  return Math.min(apart, DAY - apart) >= MINUTE;
}

function findIn(timetable: Timetable, trip: TripDescriptor, date: string | null, evidence: Evidence): Match | null {
  const byId = trip.tripId === null ? undefined : timetable.tripInTurn(trip.tripId);
  const startSeconds = secondsOfGtfsTime(trip.startTime);
  if (byId && !isMeasurable(byId)) {
    if (startSeconds === null || !hasExactTimes(byId, startSeconds)) return null;
    return matchOn(timetable, byId, date, evidence, startSeconds - firstDepartureOf(byId));
  }
  const match = byId ? matchOn(timetable, byId, date, evidence) : null;
  if (match) {
    if (startSeconds !== null && startsOtherwise(match.planned, startSeconds)) match.contradiction = 'start-time';
    else if (!timetable.runsOn(match.planned, match.serviceDate)) match.contradiction = 'service-day';
    else return match;
  }
  if (trip.routeId === null || date === null || startSeconds === null) return match;
  const start = { line: trip.routeId, direction: trip.directionId, serviceDate: date, startSeconds };
  const byStart = onlyTripStarting(timetable, start);
  if (!byStart || !isMeasurable(byStart)) return match;
  return { ...matchOn(timetable, byStart, date, evidence), contradiction: match?.contradiction ?? null };
}

/** The first timetable in which the trip runs that day as it is named, else the first that knows its id. */
export function findTrip(timetables: readonly Timetable[], trip: TripDescriptor, evidence: Evidence): Match | null {
  const startDate = parseStartDate(trip.startDate);
  let first: Match | null = null;
  for (const timetable of timetables) {
    const match = findIn(timetable, trip, startDate, evidence);
    if (!match) continue;
    const isInDoubt = match.contradiction !== null && match.planned.id === trip.tripId;
    if (!isInDoubt) return match;
    first ??= match;
  }
  return first;
}

/** A duplicated trip's plan is its original's, moved to its own start. */
export function findOriginal(
  timetables: readonly Timetable[],
  { trip, properties }: Pick<TripMessage, 'trip' | 'properties'>,
  evidence: Evidence,
) {
  const startSeconds = secondsOfGtfsTime(properties?.startTime ?? null);
  if (trip.tripId === null || startSeconds === null) return null;
  for (const timetable of timetables) {
    const planned = timetable.trip(trip.tripId);
    if (!planned || planned.pattern.stops.length < 2) continue;
    const date = parseStartDate(properties?.startDate ?? trip.startDate);
    return matchOn(timetable, planned, date, evidence, startSeconds - firstDepartureOf(planned));
  }
  return null;
}
