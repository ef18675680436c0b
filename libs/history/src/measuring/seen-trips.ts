import { at, range } from '@linepulse/base';
import { joinKey, secondsOfGtfsTime, serviceDayStart } from '@linepulse/model';
import { type ObservedTrip, type StopVisit, timeOf } from '@linepulse/observing';
import { findCall, misfitInTime, type PlannedTrip, type Timetable } from '@linepulse/timetable';
import type { Course, DayTrip, ServiceDay } from './day-trip.ts';
import { replacementCourse } from './replacements.ts';

export const slotOf = (trip: PlannedTrip, origin: number): string => joinKey(trip.id, origin);

/** The one trip of the day that leaves at this time on this line. */
function tripLeaving(timetable: Timetable, date: string, like: Pick<DayTrip, 'line' | 'direction'>, start: number) {
  const fits = (trip: PlannedTrip) =>
    (like.direction ?? trip.direction) === trip.direction && timetable.runsOn(trip, date);
  const [only, another] = like.line === null ? [] : timetable.tripsStarting(like.line, start).filter(fits);
  return another ? undefined : only;
}

/** The trip of the day's timetable that a seen one stands for. A feed can lag behind a new release, and keep its ids. */
function plannedTripOf(seen: ObservedTrip, timetable: Timetable, former: PlannedTrip | undefined) {
  const { tripId, serviceDate } = seen;
  if (seen.added) return undefined;
  const start = secondsOfGtfsTime(seen.startTime);
  if (tripId === null) return start === null ? undefined : tripLeaving(timetable, serviceDate, seen, start);
  const namesake = timetable.trip(tripId);
  const byId = namesake && timetable.runsOn(namesake, serviceDate) ? namesake : undefined;
  const formerStart = former?.frequencies.length === 0 ? former.departures[0] : undefined;
  if (!former || formerStart === undefined) return byId;
  return tripLeaving(timetable, serviceDate, former, formerStart) ?? (byId?.line === former.line ? byId : undefined);
}

/** A trip that was seen running is not cancelled. If it was cancelled under way, it skipped the rest of its stops. */
function callsCancelled({ status, statusAt }: ObservedTrip, calls: Map<number, StopVisit>, count: number): number[] {
  if (status === 'listed' || statusAt === null) return [];
  const made = [...calls].filter(([, visit]) => timeOf(visit) !== null);
  if (!made.some(([, visit]) => (timeOf(visit) ?? statusAt) <= statusAt)) return [];
  return range(count).slice(Math.max(...made.map(([call]) => call)) + 1);
}

/** Only what is needed, as a day's trips may stay in memory. */
const loadOf = (visit: StopVisit | undefined) =>
  visit && (visit.occupancy ?? visit.occupancyPercent) !== null
    ? { occupancy: visit.occupancy, occupancyPercent: visit.occupancyPercent }
    : undefined;

function dayTripOf(seen: ObservedTrip, course: Course | null, calls: Map<number, StopVisit>): DayTrip {
  const visits = [...calls.values()];
  const stops =
    course?.trip.pattern.stops ?? visits.map(({ stop, station }) => ({ id: stop ?? '', station: station ?? '' }));
  const hasVisit = visits.some((visit) => timeOf(visit) !== null);
  const skipped = [...calls].flatMap(([call, visit]) => (visit.skipped ? call : []));
  return {
    tripKey: seen.key,
    tripId: seen.tripId,
    line: seen.line,
    direction: course?.trip.direction ?? seen.direction,
    status: hasVisit ? 'observed' : seen.status,
    course,
    slot: course?.isTimed ? slotOf(course.trip, course.origin) : null,
    time: seen.firstSeen,
    stops,
    arrivals: stops.map((_, call) => calls.get(call)?.actualArrival ?? null),
    departures: stops.map((_, call) => calls.get(call)?.actualDeparture ?? null),
    loads: stops.map((_, call) => loadOf(calls.get(call))),
    skippedCalls: [...skipped, ...callsCancelled(seen, calls, stops.length)],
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

const namedVisits = ({ visits }: ObservedTrip): StopVisit[] => visits.filter(({ stop }) => stop !== null);

/** What the times of a run with `exact_times` count from; null if it is not one that the timetable plans. */
function exactOriginOf({ startTime }: ObservedTrip, trip: PlannedTrip, dayStart: number): number | null {
  const start = secondsOfGtfsTime(startTime);
  if (start === null) return null;
  const isPlanned = trip.frequencies.some(
    ({ exactTimes, startSeconds, endSeconds, headwaySeconds }) =>
      exactTimes && start >= startSeconds && start < endSeconds && (start - startSeconds) % headwaySeconds === 0,
  );
  return isPlanned ? dayStart + start - at(trip.departures, 0) : null;
}

/** A feed may give one name to all the laps of a vehicle, so each return to an earlier stop begins a trip. */
function frequencyTrips(seen: ObservedTrip, timetable: Timetable, trip: PlannedTrip, dayStart: number): DayTrip[] {
  const start = secondsOfGtfsTime(seen.startTime);
  const named = start === null ? null : dayStart + start - at(trip.departures, 0);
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
  const { timetable } = day;
  const former = seen.tripId === null || matchedTo?.id === timetable?.id ? undefined : matchedTo?.trip(seen.tripId);
  const trip = timetable && plannedTripOf(seen, timetable, former);
  const asSeen = (course: Course | null) => dayTripOf(seen, course, new Map(namedVisits(seen).entries()));
  if (!timetable || !trip || trip.pattern.stops.length < 2) return [asSeen(null)];

  const dayStart = serviceDayStart(day.date, timetable.timeZone);
  const origin = trip.frequencies.length > 0 ? exactOriginOf(seen, trip, dayStart) : dayStart;
  if (origin === null) return frequencyTrips(seen, timetable, trip, dayStart);
  const course = { timetable, trip, origin, isTimed: true };
  const slot = slotOf(trip, origin);
  if (seen.isReplacement) return [{ ...asSeen(replacementCourse(course, namedVisits(seen))), slot }];
  // Where the new release has renamed the stops too, only the former one can place the visits.
  const hasOtherStops = former && trip.pattern.stopIds.every((id) => !former.pattern.stopIds.includes(id));
  return [
    {
      ...timetabledTrip(seen, hasOtherStops && matchedTo ? { ...course, timetable: matchedTo, trip: former } : course),
      slot,
    },
  ];
}
