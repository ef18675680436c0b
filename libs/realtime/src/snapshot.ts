import type { Finding, Snapshot } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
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

export interface SnapshotReading {
  snapshot: Snapshot;
  findings: Finding[];
  counts: TripCounts;
}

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
  return { snapshot, findings, counts: countTrips(readings.trips) };
}
