import { at, range } from '@linepulse/base';
import { type Course, type DayTrip, plannedArrival, plannedDeparture } from '@linepulse/history';
import { isoDate, isoOrNull } from '@linepulse/model';
import { type ObservedTrip, type StopVisit, timeOf } from '@linepulse/observing';
import type { Timetable } from '@linepulse/timetable';
import { routeTypeOf } from './tides-route-types.ts';

// TIDES 1.0. Validators want every column in its place, even those that no realtime feed can fill.
const columns = (names: string): string[] => names.trim().split(/\s+/);

export const STOP_VISITS_COLUMNS = columns(`
  service_date trip_id_performed trip_stop_sequence scheduled_stop_sequence pattern_id vehicle_id dwell stop_id
  timepoint schedule_arrival_time schedule_departure_time actual_arrival_time actual_departure_time distance
  boarding_1 alighting_1 boarding_2 alighting_2 departure_load door_open door_close door_status ramp_deployed_time
  ramp_failure kneel_deployed_time lift_deployed_time bike_rack_deployed bike_load revenue number_of_transactions
  schedule_relationship`);

export const TRIPS_PERFORMED_COLUMNS = columns(`
  service_date trip_id_performed vehicle_id trip_id_scheduled route_id route_type ntd_mode route_type_agency shape_id
  pattern_id direction_id operator_id block_id trip_start_stop_id trip_end_stop_id schedule_trip_start
  schedule_trip_end actual_trip_start actual_trip_end trip_type schedule_relationship`);

/** TIDES requires a vehicle, and many feeds name none. */
const NO_VEHICLE = 'unknown';

const hasRun = ({ visits }: ObservedTrip): boolean => visits.some((visit) => timeOf(visit) !== null);

/** A trip that was only listed is not known to have run, and one that was deleted is not cancelled. */
export const belongsInTides = (trip: ObservedTrip): boolean => trip.status === 'cancelled' || hasRun(trip);

/** Whether its stops are those of a trip in the timetable, as a copy's are. */
const followsTimetable = ({ added, copyOf, isReplacement }: ObservedTrip): boolean =>
  !isReplacement && (!added || Boolean(copyOf));

function visitRow(trip: ObservedTrip, visit: StopVisit) {
  const { actualArrival, actualDeparture, plannedArrival, plannedDeparture, timing } = visit;
  const isScheduled = followsTimetable(trip) || (trip.isReplacement && (plannedArrival ?? plannedDeparture) !== null);
  return {
    scheduled_stop_sequence: followsTimetable(trip) ? visit.sequence : null,
    vehicle_id: visit.vehicleId,
    dwell: actualArrival === null || actualDeparture === null ? null : actualDeparture - actualArrival,
    stop_id: visit.stop,
    timepoint: timing === null ? null : timing === 'exact',
    schedule_arrival_time: isoOrNull(plannedArrival),
    schedule_departure_time: isoOrNull(plannedDeparture),
    actual_arrival_time: isoOrNull(actualArrival),
    actual_departure_time: isoOrNull(actualDeparture),
    schedule_relationship: visit.skipped ? 'Skipped' : isScheduled ? 'Scheduled' : 'Added',
    source: visit.source,
  };
}

/** The planned stops between two rows, which were passed unseen. Beyond a trip's rows, nothing says that it came by. */
function missingRows(course: Course, before: StopVisit, after: StopVisit) {
  const { sequences, stopIds, timings } = course.trip.pattern;
  const callOf = ({ sequence, stop }: StopVisit) =>
    stopIds.findIndex((id, call) => id === stop && sequences[call] === sequence);
  const [from, to] = [callOf(before), callOf(after)];
  if (from < 0 || to < 0) return [];
  return range(to)
    .slice(from + 1)
    .map((call) => ({
      scheduled_stop_sequence: sequences[call],
      stop_id: stopIds[call],
      timepoint: timings[call] === 'exact',
      schedule_arrival_time: course.isTimed ? isoOrNull(plannedArrival(course, call)) : null,
      schedule_departure_time: course.isTimed ? isoOrNull(plannedDeparture(course, call)) : null,
      schedule_relationship: 'Missing',
    }));
}

/** A trip that never ran visited nothing. */
export function stopVisitRows(trip: ObservedTrip, { course }: DayTrip) {
  const visits = hasRun(trip) ? trip.visits : [];
  const plan = followsTimetable(trip) ? course : null;
  const name = { service_date: isoDate(trip.serviceDate), trip_id_performed: trip.key };
  return visits
    .flatMap((visit, index) => [
      ...(plan && index > 0 ? missingRows(plan, at(visits, index - 1), visit) : []),
      visitRow(trip, visit),
    ])
    .map((row, index) => ({ ...name, trip_stop_sequence: index + 1, ...row }));
}

function relationshipOf(trip: ObservedTrip, { course }: DayTrip): string {
  if (!hasRun(trip)) return 'Canceled';
  if (trip.copyOf) return 'Duplicated';
  if (trip.added) return 'Added';
  return course?.isTimed === false && !trip.isReplacement ? 'Unscheduled' : 'Scheduled';
}

/** It refers to trips.txt, so an id that is known not to be there is left out. */
function scheduledIdOf(
  { added, copyOf, tripId }: ObservedTrip,
  { course }: DayTrip,
  timetable: Timetable | null | undefined,
) {
  const id = copyOf ?? (added ? null : tripId);
  if (course && !added) return course.trip.id;
  return id !== null && (!timetable?.tripCount || timetable.trip(id)) ? id : null;
}

/** The ends of a trip are known only from a timetable: the first stop where it was seen need not be its first. */
export function tripPerformedRow(trip: ObservedTrip, dayTrip: DayTrip, timetable: Timetable | null | undefined) {
  const line = timetable?.lines.get(trip.line ?? '');
  const { course, direction } = dayTrip;
  // A replacement's stops are known only as far as it was seen.
  const whole = course?.mayGoOn ? null : course;
  const timed = whole?.isTimed ? whole : null;
  return {
    service_date: isoDate(trip.serviceDate),
    trip_id_performed: trip.key,
    vehicle_id: trip.visits.find(({ vehicleId }) => vehicleId !== null)?.vehicleId ?? NO_VEHICLE,
    trip_id_scheduled: scheduledIdOf(trip, dayTrip, timetable),
    route_id: trip.line,
    route_type: line && routeTypeOf(line),
    shape_id: course?.trip.shapeId,
    direction_id: direction === 0 || direction === 1 ? direction : null,
    block_id: course?.trip.blockId,
    trip_start_stop_id: whole?.trip.pattern.stops[0]?.id,
    trip_end_stop_id: whole?.trip.pattern.stops.at(-1)?.id,
    schedule_trip_start: isoOrNull(timed && plannedDeparture(timed, 0)),
    schedule_trip_end: isoOrNull(timed && plannedArrival(timed, dayTrip.stops.length - 1)),
    actual_trip_start: isoOrNull(whole && dayTrip.departures[0]),
    actual_trip_end: isoOrNull(
      whole && (trip.visits.findLast(({ isLast }) => isLast)?.actualArrival ?? dayTrip.arrivals.at(-1)),
    ),
    trip_type: 'In service',
    schedule_relationship: relationshipOf(trip, dayTrip),
  };
}
