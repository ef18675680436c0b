import { isoOrNull, type Occupancy, type TripInstance, type VisitSource } from '@linepulse/model';
import type { Timing } from '@linepulse/timetable';

/** What happened at one call of a trip. Times are seconds since the epoch. */
export interface StopVisit {
  /** Null only where a feed without a timetable gives nothing but a sequence. */
  stop: string | null;
  station: string | null;
  sequence: number | null;
  /** Null without a plan: the timetable's, or the feed's own `scheduled_time`. */
  plannedArrival: number | null;
  plannedDeparture: number | null;
  timing: Timing | null;
  /** Either may be null: a first stop has no arrival and a last no departure, and some feeds give only one. */
  actualArrival: number | null;
  actualDeparture: number | null;
  /** Of the time that decides its delay. */
  source: VisitSource;
  /** How many seconds that time could be off. Null on a skip, and on visits stored before this was kept. */
  precision: number | null;
  /** On leaving. */
  occupancy: Occupancy | null;
  occupancyPercent: number | null;
  /** Both are false where the timetable does not list the trip's stops. */
  isFirst: boolean;
  isLast: boolean;
  /** A skipped stop has no actual times, and is not a visit made. */
  skipped: boolean;
  vehicleId: string | null;
}

/** A trip instance that some feed has named. */
export interface ObservedTrip extends TripInstance {
  /** Where no feed says, the local date on which the trip was first seen. */
  serviceDate: string;
  /** The last word of the trip updates. `listed` is neither cancelled nor deleted; only its visits show that it ran. */
  status: 'listed' | 'cancelled' | 'deleted';
  /** When a trip update gave the status; null if none has. */
  statusAt: number | null;
  /** A feed said that it is extra to the timetable. */
  added: boolean;
  firstSeen: number;
  lastSeen: number;
  /** In travel order. */
  visits: StopVisit[];
}

/** One trip instance at one stop. */
export interface Visit extends StopVisit, Omit<TripInstance, 'key' | 'added' | 'copyOf' | 'isReplacement'> {
  tripKey: string;
  serviceDate: string;
}

export function visitsOf(trip: ObservedTrip): Visit[] {
  const { key: tripKey, tripId, serviceDate, startTime, line, direction, timetableId } = trip;
  return trip.visits.map((visit) => ({
    tripKey,
    tripId,
    serviceDate,
    startTime,
    line,
    direction,
    timetableId,
    ...visit,
  }));
}

/** Where a longer wait is planned, an arrival says little of when the vehicle left. */
export const BRIEF_STOP_SECONDS = 60;

/** Measured at the departure, or at the last stop at the arrival; the other stands in where that one is unknown. */
export function delayOfVisit(visit: StopVisit): number | null {
  const late = (actual: number | null, planned: number | null) =>
    actual === null || planned === null ? null : actual - planned;
  const arrival = late(visit.actualArrival, visit.plannedArrival);
  const departure = late(visit.actualDeparture, visit.plannedDeparture);
  // Waiting at the first stop is not running early.
  if (visit.isFirst) return departure;
  if (visit.isLast) return arrival ?? departure;
  const wait = late(visit.plannedDeparture, visit.plannedArrival) ?? 0;
  return departure ?? (wait > BRIEF_STOP_SECONDS ? null : arrival);
}

/** The public shape of a visit: the same in the API, in exports and on the command line. */
export const presentVisit = (visit: Visit) => ({
  tripKey: visit.tripKey,
  tripId: visit.tripId,
  serviceDate: visit.serviceDate,
  startTime: visit.startTime,
  line: visit.line,
  direction: visit.direction,
  stop: visit.stop,
  station: visit.station,
  sequence: visit.sequence,
  plannedArrival: isoOrNull(visit.plannedArrival),
  plannedDeparture: isoOrNull(visit.plannedDeparture),
  actualArrival: isoOrNull(visit.actualArrival),
  actualDeparture: isoOrNull(visit.actualDeparture),
  delay: delayOfVisit(visit),
  source: visit.source,
  timing: visit.timing,
  isFirst: visit.isFirst,
  isLast: visit.isLast,
  skipped: visit.skipped,
  vehicleId: visit.vehicleId,
  precision: visit.precision,
  occupancy: visit.occupancy,
  occupancyPercent: visit.occupancyPercent,
});
