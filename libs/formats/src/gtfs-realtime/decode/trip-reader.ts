import { type TripDescriptor, type TripMessage, type TripProperties, TripRelationship } from './messages.ts';
import { StopOnWire } from './stop-reader.ts';
import { instant, missingField } from './values.ts';
import { bytesTag, varintTag, type Wire } from './wire.ts';

// Trip updates are nearly all of a large feed, so they get a reader that takes only the fields the rules use.
// Its tests hold it equal to gtfs-realtime-bindings. The numbers are those of gtfs-realtime.proto.

/** @param stops those of earlier trips, to be read anew: a national feed would otherwise make 40 MB of them */
export function readTripUpdate(wire: Wire, end: number, stops: StopOnWire[]): TripMessage {
  let trip: TripDescriptor | null = null;
  let properties: TripProperties | null = null;
  let vehicleId: string | null = null;
  let timestamp: number | null = null;
  let delay: number | null = null;
  let stopCount = 0;
  while (wire.hasField(end)) {
    const tag = wire.readSmall();
    if (tag === bytesTag(2)) {
      if (stopCount === stops.length) stops.push(new StopOnWire(wire));
      stops[stopCount++]?.read(wire.fieldEnd(end));
    } else if (tag === bytesTag(1)) trip = readDescriptor(wire, wire.fieldEnd(end));
    else if (tag === bytesTag(3)) vehicleId = readVehicleId(wire, wire.fieldEnd(end));
    else if (tag === varintTag(4)) timestamp = instant(wire.readVarint());
    else if (tag === varintTag(5)) delay = wire.readInt32();
    else if (tag === bytesTag(6)) properties = readProperties(wire, wire.fieldEnd(end));
    else wire.skipField(tag, end);
  }
  if (!trip) throw missingField('trip');
  return { trip, properties, vehicleId, timestamp, delay, stops: stops.slice(0, stopCount) };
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
  while (wire.hasField(end)) {
    const tag = wire.readSmall();
    if (tag === bytesTag(1)) trip.tripId = wire.readId(end);
    else if (tag === bytesTag(2)) trip.startTime = wire.readId(end);
    else if (tag === bytesTag(3)) trip.startDate = wire.readId(end);
    else if (tag === varintTag(4)) trip.relationship = wire.readInt32();
    else if (tag === bytesTag(5)) trip.routeId = wire.readId(end);
    else if (tag === varintTag(6)) trip.directionId = wire.readUint32();
    else wire.skipField(tag, end);
  }
  return trip;
}

function readProperties(wire: Wire, end: number): TripProperties {
  const properties: TripProperties = { tripId: null, startDate: null, startTime: null };
  while (wire.hasField(end)) {
    const tag = wire.readSmall();
    if (tag === bytesTag(1)) properties.tripId = wire.readId(end);
    else if (tag === bytesTag(2)) properties.startDate = wire.readId(end);
    else if (tag === bytesTag(3)) properties.startTime = wire.readId(end);
    else wire.skipField(tag, end);
  }
  return properties;
}

function readVehicleId(wire: Wire, end: number): string | null {
  let id: string | null = null;
  while (wire.hasField(end)) {
    const tag = wire.readSmall();
    if (tag === bytesTag(1)) id = wire.readId(end);
    else wire.skipField(tag, end);
  }
  return id;
}
