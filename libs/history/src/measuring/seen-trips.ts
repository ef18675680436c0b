import { at } from '@linepulse/base';
import { joinKey, secondsOfGtfsTime, serviceDayStart } from '@linepulse/model';
import { findCall, misfitInTime, type ObservedTrip, type StopVisit, timeOf } from '@linepulse/statistics/visits';
import type { PlannedTrip, Timetable } from '@linepulse/timetable';
import type { Course, DayTrip, ServiceDay } from './day-trip.ts';

export const slotOf = (trip: PlannedTrip, origin: number): string => joinKey(trip.id, origin);

/** The one trip of the day that leaves at this time on this line. */
function tripLeaving(timetable: Timetable, date: string, like: Pick<DayTrip, 'line' | 'direction'>, start: number) {
  const fits = (trip: PlannedTrip) =>
    (like.direction ?? trip.direction) === trip.direction && timetable.runsOn(trip, date);
  const [only, another] = like.line === null ? [] : timetable.tripsStarting(like.line, start).filter(fits);
  return another ? undefined : only;
}

function plannedTripOf(seen: ObservedTrip, timetable: Timetable): PlannedTrip | undefined {
  if (seen.added) return undefined;
  const start = secondsOfGtfsTime(seen.startTime);
  if (seen.tripId === null) return start === null ? undefined : tripLeaving(timetable, seen.serviceDate, seen, start);
  const trip = timetable.trip(seen.tripId);
  // The calendar is overruled only by a match made when the trip was seen.
  return trip && (seen.timetableId !== null || timetable.runsOn(trip, seen.serviceDate)) ? trip : undefined;
}

function dayTripOf(seen: ObservedTrip, course: Course | null, calls: Map<number, StopVisit>): DayTrip {
  const visits = [...calls.values()];
  const stops =
    course?.trip.pattern.stops ?? visits.map(({ stop, station }) => ({ id: stop ?? '', station: station ?? '' }));
  const hasVisit = visits.some((visit) => timeOf(visit) !== null);
  return {
    tripKey: seen.key,
    tripId: seen.tripId,
    line: seen.line,
    direction: course?.trip.direction ?? seen.direction,
    status: seen.status === 'listed' ? (hasVisit ? 'observed' : 'listed') : 'cancelled',
    course,
    slot: course?.isTimed ? slotOf(course.trip, course.origin) : null,
    time: seen.firstSeen,
    stops,
    arrivals: stops.map((_, call) => calls.get(call)?.actualArrival ?? null),
    departures: stops.map((_, call) => calls.get(call)?.actualDeparture ?? null),
    skippedCalls: [...calls].flatMap(([call, { skipped }]) => (skipped ? call : [])),
  };
}

function timetabledTrip(seen: ObservedTrip, course: Course): DayTrip {
  const plan = { timetable: course.timetable, planned: course.trip, dayStart: course.origin };
  const calls = new Map<number, StopVisit>();
  for (const visit of seen.visits) {
    const call = findCall(plan, visit, misfitInTime(plan, course.origin, timeOf(visit) ?? seen.firstSeen));
    if (call !== null) calls.set(call, visit);
  }
  return dayTripOf(seen, course, calls);
}

/** A feed may give one name to all the laps of a vehicle, so each return to an earlier stop begins a trip. */
function frequencyTrips(seen: ObservedTrip, timetable: Timetable, trip: PlannedTrip, dayStart: number): DayTrip[] {
  const start = secondsOfGtfsTime(seen.startTime);
  const named = start === null ? null : dayStart + start - at(trip.departures, 0);
  const isTimed = trip.frequencies.some(({ exactTimes, startSeconds, endSeconds, headwaySeconds }) => {
    const isInBand = start !== null && start >= startSeconds && start < endSeconds;
    return exactTimes && isInBand && (start - startSeconds) % headwaySeconds === 0;
  });
  if (isTimed && named !== null) return [timetabledTrip(seen, { timetable, trip, origin: named, isTimed })];

  const laps = [new Map<number, StopVisit>()];
  let last = -1;
  for (const visit of seen.visits) {
    const misfit = (call: number) => (call > last ? call : call + trip.pattern.stops.length);
    const call = findCall({ timetable, planned: trip, dayStart: null }, visit, misfit);
    if (call === null) continue;
    if (call <= last) laps.push(new Map());
    at(laps, laps.length - 1).set(call, visit);
    last = call;
  }
  return laps.map((calls, lap) => {
    const [call = 0, visit] = [...calls].find(([, each]) => timeOf(each) !== null) ?? [];
    const inferred = ((visit && timeOf(visit)) ?? seen.firstSeen) - at(trip.departures, call);
    return dayTripOf(
      seen,
      { timetable, trip, origin: lap === 0 ? (named ?? inferred) : inferred, isTimed: false },
      calls,
    );
  });
}

/**
 * Lays an observed trip's visits along its planned stops.
 *
 * @param matchedTo the timetable that the trip was matched to when it was seen. A feed can lag behind a new release.
 */
export function dayTripsSeen(seen: ObservedTrip, day: ServiceDay, matchedTo?: Timetable): DayTrip[] {
  const timetable = matchedTo ?? day.timetable;
  const trip = timetable && plannedTripOf(seen, timetable);
  if (!timetable || !trip || trip.pattern.stops.length < 2) {
    return [dayTripOf(seen, null, new Map(seen.visits.filter(({ stop }) => stop !== null).entries()))];
  }
  const origin = serviceDayStart(day.date, timetable.timeZone);
  if (trip.frequencies.length > 0) return frequencyTrips(seen, timetable, trip, origin);
  const dayTrip = timetabledTrip(seen, { timetable, trip, origin, isTimed: true });
  const isFromOtherRelease = day.timetable !== null && day.timetable.id !== timetable.id;
  const twin =
    isFromOtherRelease && day.timetable && tripLeaving(day.timetable, day.date, trip, at(trip.departures, 0));
  return [twin ? { ...dayTrip, slot: slotOf(twin, origin) } : dayTrip];
}
