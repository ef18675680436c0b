import type { FeedReview, Finding, Snapshot } from '@linepulse/model';
import { plannedShare, type Timetable } from '@linepulse/timetable';
import { readEntities } from './entities.ts';
import type { Feed } from './feed.ts';
import { rejectFindings } from './findings/rejects.ts';
import { tripFindings } from './findings/trips.ts';
import { vehicleFindings } from './findings/vehicles.ts';
import type { TripReading } from './trips/read-trip.ts';

/** How well a snapshot's trip updates could be measured. */
export interface TripCounts {
  /** Trips that a timetable should have: not the added, duplicated or frequency ones. 0 without a timetable. */
  matchable: number;
  matched: number;
  running: number;
  runningWithoutDelay: number;
  unmatchedStopUpdates: number;
}

export interface SnapshotReading extends FeedReview {
  snapshot: Snapshot;
  counts: TripCounts;
}

/** Among the few trips of a night, one stray would look like a change of timetable. */
const MIN_TRIPS_FOR_SHARE = 10;

const NO_HEADER_TIME: Finding = {
  code: 'no-header-time',
  message: 'The header has no timestamp, so old data cannot be told from new. Set it when each snapshot is made.',
  count: 1,
  example: null,
};

function countTrips(readings: TripReading[]): TripCounts {
  const counts = { matchable: 0, matched: 0, running: 0, runningWithoutDelay: 0, unmatchedStopUpdates: 0 };
  for (const { trip, isUnmatched, unmatchedStops } of readings) {
    if (trip.timetableId !== null) counts.matched++;
    if (trip.timetableId !== null || isUnmatched) counts.matchable++;
    if (trip.status === 'running') counts.running++;
    if (trip.status === 'running' && trip.delay === null) counts.runningWithoutDelay++;
    counts.unmatchedStopUpdates += unmatchedStops.length;
  }
  return counts;
}

/**
 * @param time the snapshot time, from `judgeSnapshot`
 * @param timetables the one in use first, then any previous or coming one
 */
export function readSnapshot(feed: Feed, time: number, timetables: readonly Timetable[]): SnapshotReading {
  const readings = readEntities(feed, time, timetables);
  const snapshot = {
    time,
    trips: readings.trips.map(({ trip }) => trip),
    vehicles: readings.vehicles.map(({ vehicle }) => vehicle),
    alerts: readings.alerts,
    rejects: readings.rejects,
  };
  const findings = [
    ...(feed.headerTime === null ? [NO_HEADER_TIME] : []),
    ...tripFindings(readings.trips, time, timetables),
    ...vehicleFindings(readings.vehicles, timetables),
    ...rejectFindings(readings.rejects),
  ];
  const counts = countTrips(readings.trips);
  const matchedShare = counts.matchable < MIN_TRIPS_FOR_SHARE ? null : counts.matched / counts.matchable;
  return { snapshot, findings, counts, matchedShare, plannedShare: plannedShareOf(snapshot, timetables) };
}

function plannedShareOf({ time, trips, vehicles }: Snapshot, [timetable]: readonly Timetable[]): number | null {
  // A feed of alerts alone is not expected to name any trip.
  if (!timetable || trips.length + vehicles.length === 0) return null;
  const named = new Set<string | null>();
  for (const { tripId } of trips) named.add(tripId);
  for (const { trip } of vehicles) named.add(trip?.tripId ?? null);
  return plannedShare(timetable, time, named);
}
