import { gtfsTime, parseStartDate, secondsOfGtfsTime, type TripInstance, tripKey } from '@linepulse/model';
import type { PlannedTrip, Timetable } from '@linepulse/timetable';
import { type TripDescriptor, type TripMessage, TripRelationship } from '../decode/messages.ts';
import { findOriginal, findTrip, firstDepartureOf, type Match } from './find-plan.ts';
import type { Evidence } from './service-date.ts';

/** One spelling for `8:05:00` and `08:05:00`, so that they name one trip. */
export function canonicalStartTime(text: string | null): string | null {
  if (text === null || /^\d\d:\d\d:\d\d$/.test(text)) return text;
  const seconds = secondsOfGtfsTime(text);
  return seconds === null ? text : gtfsTime(seconds);
}

type Naming = Pick<TripMessage, 'trip' | 'properties' | 'vehicleId'>;

export interface Identity {
  instance: TripInstance;
  /** Null for a trip that is read from the feed alone. */
  match: Match | null;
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

function matchedInstance({ trip, properties }: Naming, match: Match): TripInstance {
  const { timetable, planned, serviceDate, shiftSeconds } = match;
  const { line, direction } = planned;
  const isCopy = trip.relationship === TripRelationship.duplicated;
  const tripId = (isCopy ? properties?.tripId : null) ?? planned.id;
  const isMoved = isCopy || planned.frequencies.length > 0;
  const startTime = isMoved ? gtfsTime(firstDepartureOf(planned) + shiftSeconds) : null;
  const key = tripKey({ tripId, serviceDate, startTime, line, direction });
  const instance = { key, tripId, serviceDate, startTime, line, direction, timetableId: timetable.id };
  return isCopy ? { ...instance, added: true, copyOf: planned.id } : instance;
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
  const copyOf = (copy && trip.tripId) ?? undefined;
  const isReplacement = trip.relationship === TripRelationship.replacement || undefined;
  return {
    instance: { key, tripId, serviceDate, startTime, line, direction, timetableId: null, added, copyOf, isReplacement },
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
  const { trip } = naming;
  const isCopy = trip.relationship === TripRelationship.duplicated;
  const match = isTimetabled(trip)
    ? findTrip(timetables, trip, evidence)
    : isCopy
      ? findOriginal(timetables, naming, evidence)
      : null;
  if (!match) return feedIdentity(naming, timetables);
  return { instance: matchedInstance(naming, match), match, isUnmatched: false };
}
