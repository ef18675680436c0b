import { parseStartDate, type TripInstance, tripKey } from '@linepulse/model';
import type { PlannedTrip, Timetable, TripMatch } from '@linepulse/timetable';
import { type TripDescriptor, type TripMessage, TripRelationship } from '../decode/messages.ts';
import { findTrip } from './find.ts';
import type { Evidence } from './service-date.ts';
import { canonicalStartTime } from './start.ts';

type Naming = Pick<TripMessage, 'trip' | 'properties' | 'vehicleId'>;

export interface Identity {
  instance: TripInstance;
  /** Null for a trip that is read from the feed alone. */
  match: TripMatch | null;
  /** The timetable should have had this trip, with stop times, and does not. */
  isUnmatched: boolean;
}

const isTimetabled = ({ relationship }: TripDescriptor): boolean =>
  relationship === TripRelationship.scheduled ||
  relationship === TripRelationship.canceled ||
  relationship === TripRelationship.deleted;

const isExtra = ({ relationship }: TripDescriptor): boolean =>
  relationship === TripRelationship.added ||
  relationship === TripRelationship.new ||
  relationship === TripRelationship.duplicated;

/** The timetable's entry for a trip that is not measured against it. An added trip shares an id only by chance. */
function listedTrip(timetables: readonly Timetable[], trip: TripDescriptor): PlannedTrip | undefined {
  const { tripId, relationship } = trip;
  if (tripId === null || relationship === TripRelationship.added || relationship === TripRelationship.new) return;
  return timetables.find((timetable) => timetable.trip(tripId))?.trip(tripId);
}

function matchedInstance({ timetable, planned, serviceDate }: TripMatch): TripInstance {
  const { id: tripId, line, direction } = planned;
  const key = tripKey({ tripId, serviceDate, startTime: null, line, direction });
  return { key, tripId, serviceDate, startTime: null, line, direction, timetableId: timetable.id };
}

function feedIdentity({ trip, properties, vehicleId }: Naming, timetables: readonly Timetable[]): Identity | null {
  const copy = trip.relationship === TripRelationship.duplicated ? properties : null;
  const tripId = copy?.tripId ?? trip.tripId;
  const serviceDate = parseStartDate(copy?.startDate ?? trip.startDate);
  const startTime = canonicalStartTime(copy?.startTime ?? trip.startTime);
  if (tripId === null && (trip.routeId === null || startTime === null)) return null;

  const listed = listedTrip(timetables, trip);
  const line = trip.routeId ?? listed?.line ?? null;
  const direction = trip.directionId ?? listed?.direction ?? null;
  const byFrequency = trip.relationship === TripRelationship.unscheduled || Boolean(listed?.frequencies.length);
  const key = tripKey({
    tripId,
    serviceDate,
    startTime: startTime ?? (byFrequency ? vehicleId : null),
    line,
    direction,
  });
  const added = isExtra(trip) || undefined;
  return {
    instance: { key, tripId, serviceDate, startTime, line, direction, timetableId: null, added },
    match: null,
    isUnmatched: timetables.length > 0 && isTimetabled(trip) && !byFrequency,
  };
}

/** A feed may list a duplicated trip again for older readers, as `ADDED` under its original's id. This is that key. */
export function addedTwinKey({ trip, properties }: Naming, instance: TripInstance): string | null {
  if (trip.relationship !== TripRelationship.duplicated || instance.startTime === null) return null;
  const isRenamed = Boolean(properties?.tripId) && properties?.tripId !== trip.tripId;
  return isRenamed ? tripKey({ ...instance, tripId: trip.tripId }) : null;
}

/** Names the trip of an update or of a position, so that their keys agree. Null if too little is said. */
export function identifyTrip(naming: Naming, evidence: Evidence, timetables: readonly Timetable[]): Identity | null {
  const match = isTimetabled(naming.trip) ? findTrip(timetables, naming.trip, evidence) : null;
  return match ? { instance: matchedInstance(match), match, isUnmatched: false } : feedIdentity(naming, timetables);
}
