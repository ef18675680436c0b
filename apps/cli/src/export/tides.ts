import { type DayTrip, plannedArrival, plannedDeparture } from '@linepulse/history';
import { isoDate, isoOrNull } from '@linepulse/model';
import { type ObservedTrip, timeOf } from '@linepulse/statistics/visits';
import type { Line, Mode } from '@linepulse/timetable';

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

const ROUTE_TYPES = new Map([
  [0, 'Tram / Streetcar / Light rail'],
  [1, 'Subway / Metro'],
  [2, 'Rail'],
  [3, 'Bus'],
  [4, 'Ferry'],
  [5, 'Cable tram'],
  [6, 'Aerial lift'],
  [7, 'Funicular'],
  [11, 'Trolleybus'],
  [12, 'Monorail'],
]);

/** The basic type that stands for an extended one. */
const TYPE_OF_MODE: Partial<Record<Mode, number>> = { tram: 0, metro: 1, rail: 2, bus: 3, ferry: 4 };

const routeTypeOf = ({ routeType, mode }: Line): string | undefined =>
  ROUTE_TYPES.get(routeType ?? -1) ?? ROUTE_TYPES.get(TYPE_OF_MODE[mode] ?? -1);

/** TIDES requires a vehicle, and many feeds name none. */
const NO_VEHICLE = 'unknown';

/** A trip that was only listed is not known to have run. */
export const belongsInTides = ({ status, visits }: ObservedTrip): boolean =>
  status !== 'listed' || visits.some((visit) => timeOf(visit) !== null);

export function stopVisitRows({ serviceDate, key, added, visits }: ObservedTrip) {
  return visits.map((visit, index) => {
    const { actualArrival, actualDeparture, timing } = visit;
    return {
      service_date: isoDate(serviceDate),
      trip_id_performed: key,
      trip_stop_sequence: index + 1,
      scheduled_stop_sequence: added ? null : visit.sequence,
      vehicle_id: visit.vehicleId,
      dwell: actualArrival === null || actualDeparture === null ? null : actualDeparture - actualArrival,
      stop_id: visit.stop,
      timepoint: timing === null ? null : timing === 'exact',
      schedule_arrival_time: isoOrNull(visit.plannedArrival),
      schedule_departure_time: isoOrNull(visit.plannedDeparture),
      actual_arrival_time: isoOrNull(actualArrival),
      actual_departure_time: isoOrNull(actualDeparture),
      schedule_relationship: visit.skipped ? 'Skipped' : added ? 'Added' : 'Scheduled',
      source: visit.source,
    };
  });
}

function relationshipOf({ status, added }: ObservedTrip, { course }: DayTrip): string {
  if (status !== 'listed') return 'Canceled';
  if (added) return 'Added';
  return course?.isTimed === false ? 'Unscheduled' : 'Scheduled';
}

/** The ends of a trip are known only from a timetable: the first stop where it was seen need not be its first. */
export function tripPerformedRow(trip: ObservedTrip, dayTrip: DayTrip, line: Line | undefined) {
  const { course, direction } = dayTrip;
  const timed = course?.isTimed ? course : null;
  return {
    service_date: isoDate(trip.serviceDate),
    trip_id_performed: trip.key,
    vehicle_id: trip.visits.find(({ vehicleId }) => vehicleId !== null)?.vehicleId ?? NO_VEHICLE,
    trip_id_scheduled: trip.added ? null : (course?.trip.id ?? trip.tripId),
    route_id: trip.line,
    route_type: line && routeTypeOf(line),
    shape_id: course?.trip.shapeId,
    direction_id: direction === 0 || direction === 1 ? direction : null,
    block_id: course?.trip.blockId,
    trip_start_stop_id: course?.trip.pattern.stops[0]?.id,
    trip_end_stop_id: course?.trip.pattern.stops.at(-1)?.id,
    schedule_trip_start: isoOrNull(timed && plannedDeparture(timed, 0)),
    schedule_trip_end: isoOrNull(timed && plannedArrival(timed, dayTrip.stops.length - 1)),
    actual_trip_start: isoOrNull(course && dayTrip.departures[0]),
    actual_trip_end: isoOrNull(
      course && (trip.visits.findLast(({ isLast }) => isLast)?.actualArrival ?? dayTrip.arrivals.at(-1)),
    ),
    trip_type: 'In service',
    schedule_relationship: relationshipOf(trip, dayTrip),
  };
}
