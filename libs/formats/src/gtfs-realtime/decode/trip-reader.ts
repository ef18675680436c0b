import { FEED_LIMITS } from '../limits.ts';
import { tooManyParts } from './bad-bodies.ts';
import {
  instant,
  missingField,
  StopRelationship,
  type StopUpdate,
  type TripDescriptor,
  type TripMessage,
  type TripProperties,
  TripRelationship,
} from './messages.ts';
import { bytesTag, varintTag, type Wire } from './wire.ts';

// Trip updates are nearly all of a large feed, so they get a reader that takes only the fields the rules use.
// Its tests hold it equal to gtfs-realtime-bindings. The numbers are those of gtfs-realtime.proto.

// A field's number times 8, plus 2 if it has a length. As enums, they are compiled to plain numbers.
enum StopTag {
  sequence = 1 * 8,
  arrival = 2 * 8 + 2,
  departure = 3 * 8 + 2,
  stopId = 4 * 8 + 2,
  relationship = 5 * 8,
  properties = 6 * 8 + 2,
}

enum EventTag {
  delay = 1 * 8,
  time = 2 * 8,
  uncertainty = 3 * 8,
  scheduledTime = 4 * 8,
}

/** A stop update that can be read anew, and whose id stays in the body until it is asked for. */
class StopOnWire implements StopUpdate {
  sequence: number | null = null;
  relationship: number = StopRelationship.scheduled;
  arrivalTime: number | null = null;
  arrivalDelay: number | null = null;
  departureTime: number | null = null;
  departureDelay: number | null = null;
  uncertainty = 0;
  scheduledArrival: number | null = null;
  scheduledDeparture: number | null = null;
  assignedStopId: string | null = null;
  #idStart = 0;
  #idEnd = 0;

  constructor(private readonly wire: Wire) {}

  get stopId(): string | null {
    return this.wire.idBetween(this.#idStart, this.#idEnd);
  }

  isAt(stopId: string): boolean {
    return this.wire.spellsInAscii(this.#idStart, this.#idEnd, stopId) || this.stopId === stopId;
  }

  read(end: number): void {
    const { wire } = this;
    this.sequence = this.arrivalTime = this.arrivalDelay = this.departureTime = this.departureDelay = null;
    this.relationship = StopRelationship.scheduled;
    this.scheduledArrival = this.scheduledDeparture = this.assignedStopId = null;
    this.#idStart = this.#idEnd = this.uncertainty = 0;
    while (wire.hasField(end)) {
      const tag = wire.readSmall();
      if (tag === StopTag.sequence) this.sequence = wire.readUint32();
      else if (tag === StopTag.arrival || tag === StopTag.departure)
        this.#readEvent(tag === StopTag.arrival, wire.fieldEnd(end));
      else if (tag === StopTag.stopId) {
        this.#idEnd = wire.fieldEnd(end);
        this.#idStart = wire.pos;
        wire.passId(this.#idEnd);
      } else if (tag === StopTag.relationship) this.relationship = wire.readInt32();
      else if (tag === StopTag.properties) this.assignedStopId = readFirstId(wire, wire.fieldEnd(end));
      else wire.skipField(tag, end);
    }
  }

  #readEvent(isArrival: boolean, end: number): void {
    const { wire } = this;
    while (wire.hasField(end)) {
      const tag = wire.readSmall();
      if (tag === EventTag.delay && isArrival) this.arrivalDelay = wire.readInt32();
      else if (tag === EventTag.delay) this.departureDelay = wire.readInt32();
      else if (tag === EventTag.time && isArrival) this.arrivalTime = wire.readInstant();
      else if (tag === EventTag.time) this.departureTime = wire.readInstant();
      else this.#readRareField(tag, isArrival, end);
    }
  }

  #readRareField(tag: number, isArrival: boolean, end: number): void {
    const { wire } = this;
    if (tag === EventTag.uncertainty) this.uncertainty = Math.max(this.uncertainty, wire.readInt32());
    else if (tag === EventTag.scheduledTime && isArrival) this.scheduledArrival = wire.readInstant();
    else if (tag === EventTag.scheduledTime) this.scheduledDeparture = wire.readInstant();
    else wire.skipField(tag, end);
  }
}

/** Gives a function that reads the trip update from the wire's place up to `end`. */
export function tripReaderOf(wire: Wire): (end: number) => TripMessage {
  const stops: StopOnWire[] = [];
  let stopUpdates = 0;
  return (end) => {
    if (stopUpdates > FEED_LIMITS.stopUpdates) throw tooManyParts(FEED_LIMITS.stopUpdates, 'stop updates');
    const message = readTripUpdate(wire, end, stops);
    stopUpdates += message.stops.length;
    return message;
  };
}

/** @param stops those of earlier trips, to be read anew: a national feed would otherwise make 40 MB of them */
function readTripUpdate(wire: Wire, end: number, stops: StopOnWire[]): TripMessage {
  let trip: TripDescriptor | null = null;
  let properties: TripProperties | null = null;
  let vehicleId: string | null = null;
  let hasVehicle = false;
  let timestamp: number | null = null;
  let delay: number | null = null;
  let stopCount = 0;
  while (wire.hasField(end)) {
    const tag = wire.readSmall();
    if (tag === bytesTag(2)) {
      if (stopCount === stops.length) stops.push(new StopOnWire(wire));
      stops[stopCount++]?.read(wire.fieldEnd(end));
    } else if (tag === bytesTag(1)) trip = readDescriptor(wire, wire.fieldEnd(end));
    else if (tag === bytesTag(3)) {
      const vehicleEnd = wire.fieldEnd(end);
      const start = wire.pos;
      vehicleId = readFirstId(wire, vehicleEnd);
      hasVehicle = vehicleId !== null || hasLabel(wire, start, vehicleEnd);
    } else if (tag === varintTag(4)) timestamp = instant(wire.readVarint());
    else if (tag === varintTag(5)) delay = wire.readInt32();
    else if (tag === bytesTag(6)) properties = readName(wire, wire.fieldEnd(end), TRIP_PROPERTIES);
    else wire.skipField(tag, end);
  }
  if (!trip) throw missingField('trip');
  return { trip, properties, vehicleId, hasVehicle, timestamp, delay, stops: stops.slice(0, stopCount) };
}

function readDescriptor(wire: Wire, end: number): TripDescriptor {
  const trip: TripDescriptor = {
    tripId: null,
    startDate: null,
    startTime: null,
    routeId: null,
    directionId: null,
    relationship: TripRelationship.scheduled,
  };
  let modified: TripProperties | null = null;
  while (wire.hasField(end)) {
    const tag = wire.readSmall();
    if (tag === bytesTag(1)) trip.tripId = wire.readId(end);
    else if (tag === bytesTag(2)) trip.startTime = wire.readId(end);
    else if (tag === bytesTag(3)) trip.startDate = wire.readId(end);
    else if (tag === varintTag(4)) trip.relationship = wire.readInt32();
    else if (tag === bytesTag(5)) trip.routeId = wire.readId(end);
    else if (tag === varintTag(6)) trip.directionId = wire.readUint32();
    else if (tag === bytesTag(7)) modified = readName(wire, wire.fieldEnd(end), MODIFIED_TRIP);
    else wire.skipField(tag, end);
  }
  if (!modified) return trip;
  trip.tripId = modified.tripId ?? trip.tripId;
  trip.startDate = modified.startDate ?? trip.startDate;
  trip.startTime = modified.startTime ?? trip.startTime;
  return trip;
}

/** The numbers of a message's fields for a trip's id, start date and start time. */
type NameFields = readonly [number, number, number];
const TRIP_PROPERTIES: NameFields = [1, 2, 3];
const MODIFIED_TRIP: NameFields = [2, 4, 3];

function readName(wire: Wire, end: number, [tripId, startDate, startTime]: NameFields): TripProperties {
  const name: TripProperties = { tripId: null, startDate: null, startTime: null };
  while (wire.hasField(end)) {
    const tag = wire.readSmall();
    if (tag === bytesTag(tripId)) name.tripId = wire.readId(end);
    else if (tag === bytesTag(startDate)) name.startDate = wire.readId(end);
    else if (tag === bytesTag(startTime)) name.startTime = wire.readId(end);
    else wire.skipField(tag, end);
  }
  return name;
}

/** The first field of a vehicle's descriptor, or of a stop update's properties. */
function readFirstId(wire: Wire, end: number): string | null {
  let id: string | null = null;
  while (wire.hasField(end)) {
    const tag = wire.readSmall();
    if (tag === bytesTag(1)) id = wire.readId(end);
    else wire.skipField(tag, end);
  }
  return id;
}

/** Goes through a vehicle's descriptor again. */
function hasLabel(wire: Wire, start: number, end: number): boolean {
  let found = false;
  for (wire.pos = start; wire.hasField(end); ) {
    const tag = wire.readSmall();
    found ||= tag === bytesTag(2) && wire.body[wire.pos] !== 0;
    wire.skipField(tag, end);
  }
  return found;
}
