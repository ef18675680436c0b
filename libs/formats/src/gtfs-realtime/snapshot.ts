import type { FeedReview, Finding, PackedSnapshot, Snapshot } from '@linepulse/model';
import { RollCall, type Timetable } from '@linepulse/timetable';
import { readEntities } from './entities.ts';
import type { Feed } from './feed.ts';
import { rejectFindings } from './findings/rejects.ts';
import type { TripCounts } from './findings/trips.ts';
import { vehicleFindings } from './findings/vehicles.ts';

export interface SnapshotReading<Form = Snapshot> extends FeedReview {
  snapshot: Form;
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

/**
 * @param time the snapshot time, from `judgeSnapshot`
 * @param timetables the one in use first, then any previous or coming one
 */
export function packSnapshot(
  feed: Feed,
  time: number,
  timetables: readonly Timetable[],
): SnapshotReading<PackedSnapshot> {
  const rollCall = timetables[0] && new RollCall(timetables[0], time);
  const readings = readEntities(feed, time, timetables, (tripId) => rollCall?.answer(tripId));
  const snapshot = {
    time,
    trips: readings.trips.trips,
    vehicles: readings.vehicles.map(({ vehicle }) => vehicle),
    alerts: readings.alerts,
    rejects: readings.rejects,
  };
  const findings = [
    ...(feed.headerTime === null ? [NO_HEADER_TIME] : []),
    ...readings.trips.tally.findings(time, timetables),
    ...vehicleFindings(readings.vehicles, timetables),
    ...rejectFindings(readings.rejects),
  ];
  const { counts } = readings.trips.tally;
  const matchedShare = counts.matchable < MIN_TRIPS_FOR_SHARE ? null : counts.matched / counts.matchable;
  for (const { trip } of snapshot.vehicles) rollCall?.answer(trip?.tripId ?? null);
  // A feed of alerts alone is not expected to name any trip.
  return { snapshot, findings, counts, matchedShare, plannedShare: rollCall?.isAnswered ? rollCall.share : null };
}

/** The same with the trips in a list, for a caller that goes through them more than once. */
export function readSnapshot(feed: Feed, time: number, timetables: readonly Timetable[]): SnapshotReading {
  const { snapshot, ...review } = packSnapshot(feed, time, timetables);
  return { ...review, snapshot: { ...snapshot, trips: [...snapshot.trips] } };
}
