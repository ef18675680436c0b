import {
  addDays,
  gtfsTime,
  HOUR,
  localDate,
  parseStartDate,
  secondsOfGtfsTime,
  serviceDayStart,
  type TripInstance,
  tripKey,
} from '@linepulse/model';
import {
  isMeasurable,
  onlyTripStarting,
  type PlannedTrip,
  secondsAt,
  type Timetable,
  type TripMatch,
} from '@linepulse/timetable';
import { type TripDescriptor, type TripMessage, TripRelationship } from '../decode/messages.ts';

const NEAR_SECONDS = 12 * HOUR;
/** Delays alone say little about the day, so the day before must fit closely. */
const NEAR_WITH_ONLY_DELAYS_SECONDS = HOUR;

/** What an entity shows of when its trip runs. */
export interface Evidence {
  /** The first stop time in the update, else the snapshot time. */
  time: number;
  kind: 'stop-time' | 'stop-delays' | 'none';
}

/** How far `time` lies outside the trip's planned span on a day. */
function distance(timetable: Timetable, trip: PlannedTrip, date: string, time: number): number {
  const seconds = time - serviceDayStart(date, timetable.timeZone);
  return Math.max(
    0,
    secondsAt(trip.departures, 0) - seconds,
    seconds - secondsAt(trip.arrivals, trip.arrivals.length - 1),
  );
}

function nearestDay(timetable: Timetable, trip: PlannedTrip, time: number): string {
  const today = localDate(time, timetable.timeZone);
  const distanceOn = (date: string) => distance(timetable, trip, date, time);
  if (distanceOn(today) === 0 && timetable.runsOn(trip, today)) return today;
  const near = [today, addDays(today, -1), addDays(today, 1)]
    .filter((date) => distanceOn(date) <= NEAR_SECONDS)
    .sort((one, other) => distanceOn(one) - distanceOn(other));
  return near.find((date) => timetable.runsOn(trip, date)) ?? near[0] ?? today;
}

/** Some feeds date a trip past midnight by the calendar, a day after its service date. */
function isCalendarDate(timetable: Timetable, trip: PlannedTrip, startDate: string, { time, kind }: Evidence): boolean {
  const away = distance(timetable, trip, startDate, time);
  if (away <= NEAR_SECONDS || kind === 'none') return false;
  const dayBeforeAway = distance(timetable, trip, addDays(startDate, -1), time);
  if (kind === 'stop-time') return dayBeforeAway < away;
  return startDate === localDate(time, timetable.timeZone) && dayBeforeAway <= NEAR_WITH_ONLY_DELAYS_SECONDS;
}

function serviceDateOf(timetable: Timetable, trip: PlannedTrip, startDate: string | null, evidence: Evidence): string {
  if (startDate === null) return nearestDay(timetable, trip, evidence.time);
  return isCalendarDate(timetable, trip, startDate, evidence) ? addDays(startDate, -1) : startDate;
}

/** One spelling for `8:05:00` and `08:05:00`, so that they name one trip. */
export function canonicalStartTime(text: string | null): string | null {
  if (text === null || /^\d\d:\d\d:\d\d$/.test(text)) return text;
  const seconds = secondsOfGtfsTime(text);
  return seconds === null ? text : gtfsTime(seconds);
}

function findIn(timetable: Timetable, trip: TripDescriptor, serviceDate: string | null): PlannedTrip | undefined {
  const byId = trip.tripId === null ? undefined : timetable.tripInTurn(trip.tripId);
  if (byId) return byId;
  const startSeconds = secondsOfGtfsTime(trip.startTime);
  if (trip.routeId === null || serviceDate === null || startSeconds === null) return undefined;
  return onlyTripStarting(timetable, { line: trip.routeId, direction: trip.directionId, serviceDate, startSeconds });
}

/** The first timetable that knows the trip, preferring one in which it runs that day. */
function findTrip(timetables: readonly Timetable[], trip: TripDescriptor, evidence: Evidence): TripMatch | null {
  const startDate = parseStartDate(trip.startDate);
  let first: TripMatch | null = null;
  for (const timetable of timetables) {
    const planned = findIn(timetable, trip, startDate);
    if (!planned || !isMeasurable(planned)) continue;
    const match = { timetable, planned, serviceDate: serviceDateOf(timetable, planned, startDate, evidence) };
    if (timetables.length === 1 || timetable.runsOn(planned, match.serviceDate)) return match;
    first ??= match;
  }
  return first;
}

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
