import { toUSVString } from 'node:util';
import { InputError } from '@linepulse/base';
import type { transit_realtime as Rt } from 'gtfs-realtime-bindings';
import { FEED_LIMITS } from '../limits.ts';

// What a feed says, before any rule is applied. Instants are in seconds, and what was not sent is null.

export const TripRelationship = {
  scheduled: 0,
  added: 1,
  unscheduled: 2,
  canceled: 3,
  replacement: 5,
  duplicated: 6,
  deleted: 7,
  new: 8,
} as const;

export const StopRelationship = { scheduled: 0, skipped: 1, noData: 2 } as const;

export interface TripProperties {
  tripId: string | null;
  startDate: string | null;
  startTime: string | null;
}

/** A `modified_trip` gives its id, date and start time in place of the descriptor's own. */
export interface TripDescriptor extends TripProperties {
  routeId: string | null;
  directionId: number | null;
  relationship: number;
}

/** Flat, because a national feed has hundreds of thousands. */
export interface StopUpdate {
  readonly stopId: string | null;
  /** Whether this is its stop id. Asking is cheaper than reading the id. */
  isAt(stopId: string): boolean;
  sequence: number | null;
  relationship: number;
  arrivalTime: number | null;
  arrivalDelay: number | null;
  departureTime: number | null;
  departureDelay: number | null;
  /** The higher of its two events', in seconds; 0 where neither has one. */
  uncertainty: number;
  /** The feed's own plan, for a trip that the timetable has no times for. */
  scheduledArrival: number | null;
  scheduledDeparture: number | null;
  assignedStopId: string | null;
}

export interface TripMessage {
  trip: TripDescriptor;
  properties: TripProperties | null;
  vehicleId: string | null;
  /** Whether it names a vehicle, if only by a label. */
  hasVehicle: boolean;
  timestamp: number | null;
  delay: number | null;
  /** Good until the feed's next trip is read. */
  stops: StopUpdate[];
}

/** Each part is decoded on demand, so that a broken one throws without taking the others with it. */
export interface Entity {
  id: string | null;
  isDeleted: boolean;
  trip: (() => TripMessage) | null;
  vehicle: (() => Rt.IVehiclePosition) | null;
  alert: (() => Rt.IAlert) | null;
}

/** A body whose framing and header are sound. */
export interface Envelope {
  format: 'protobuf' | 'json';
  headerTime: number | null;
  isDifferential: boolean;
  entityCount: number;
  entity(index: number): Entity;
}

const MILLISECONDS_ABOVE = 1e11;
/** The end of the year 9999, past which an instant has no ISO 8601 form. */
const LATEST_INSTANT = 253_402_300_799;

/** A 64-bit field as the bindings give it. */
type Int64 = number | { toNumber(): number };

/** A feed's timestamp in seconds. Zero means none, and some feeds send milliseconds in some fields. */
export function instant(sent: Int64 | null): number | null {
  const value = typeof sent === 'number' ? sent : (sent?.toNumber() ?? 0);
  if (value <= 0) return null;
  return value > MILLISECONDS_ABOVE ? Math.min(Math.floor(value / 1000), LATEST_INSTANT) : value;
}

/** An empty id is no id. One that could not be stored makes its entity an error. */
export function checkedId(id: string | null): string | null {
  if (!id) return null;
  if (id.length > FEED_LIMITS.idLength) {
    throw new InputError('id-too-long', `An id has ${id.length} characters; the limit is ${FEED_LIMITS.idLength}.`);
  }
  if (id.includes('\0')) throw new InputError('invalid-id', 'An id contains a NUL character.');
  // JSON can spell half a character, which would not come back from Redis as it went in.
  return toUSVString(id);
}

/** The bindings answer 0 or "" for a field that was not sent, through the prototype. */
export function sent<Message extends object, Field extends keyof Message>(
  message: Message | null | undefined,
  field: Field,
): NonNullable<Message[Field]> | null {
  return message && Object.hasOwn(message, field) ? (message[field] ?? null) : null;
}

export const missingField = (name: string): InputError =>
  new InputError('missing-field', `The required field ${name} is missing.`);

/** The trip of a position or an alert, which the bindings decode. */
export function descriptorOf(trip: Rt.ITripDescriptor): TripDescriptor {
  const { modifiedTrip } = trip;
  return {
    tripId: checkedId(sent(modifiedTrip, 'affectedTripId')) ?? checkedId(sent(trip, 'tripId')),
    startDate: checkedId(sent(modifiedTrip, 'startDate')) ?? checkedId(sent(trip, 'startDate')),
    startTime: checkedId(sent(modifiedTrip, 'startTime')) ?? checkedId(sent(trip, 'startTime')),
    routeId: checkedId(sent(trip, 'routeId')),
    directionId: sent(trip, 'directionId'),
    relationship: sent(trip, 'scheduleRelationship') ?? TripRelationship.scheduled,
  };
}

export const isServed = ({ relationship }: StopUpdate): boolean =>
  relationship !== StopRelationship.skipped && relationship !== StopRelationship.noData;
