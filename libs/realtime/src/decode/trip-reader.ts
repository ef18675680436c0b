import {
  StopRelationship,
  type StopUpdate,
  type TripDescriptor,
  type TripMessage,
  type TripProperties,
  TripRelationship,
} from './messages.ts';
import { instant, missingField } from './values.ts';
import { bytesTag, varintTag, type Wire } from './wire.ts';

// Trip updates are nearly all of a large feed, so they get a reader that takes only the fields the rules use.
// Its tests hold it equal to gtfs-realtime-bindings. The numbers are those of gtfs-realtime.proto.

export function readTripUpdate(wire: Wire, end: number): TripMessage {
  let trip: TripDescriptor | null = null;
  let properties: TripProperties | null = null;
  let vehicleId: string | null = null;
  let timestamp: number | null = null;
  let delay: number | null = null;
  const stops: StopUpdate[] = [];
  while (wire.hasField(end)) {
    const tag = wire.readVarint();
    if (tag === bytesTag(2)) stops.push(readStopUpdate(wire, wire.fieldEnd(end)));
    else if (tag === bytesTag(1)) trip = readDescriptor(wire, wire.fieldEnd(end));
    else if (tag === bytesTag(3)) vehicleId = readVehicleId(wire, wire.fieldEnd(end));
    else if (tag === varintTag(4)) timestamp = instant(wire.readVarint());
    else if (tag === varintTag(5)) delay = wire.readInt32();
    else if (tag === bytesTag(6)) properties = readProperties(wire, wire.fieldEnd(end));
    else wire.skipField(tag, end);
  }
  if (!trip) throw missingField('trip');
  return { trip, properties, vehicleId, timestamp, delay, stops };
}

function readStopUpdate(wire: Wire, end: number): StopUpdate {
  const stop: StopUpdate = {
    stopId: null,
    sequence: null,
    relationship: StopRelationship.scheduled,
    arrivalTime: null,
    arrivalDelay: null,
    departureTime: null,
    departureDelay: null,
  };
  while (wire.hasField(end)) {
    const tag = wire.readVarint();
    if (tag === varintTag(1)) stop.sequence = wire.readUint32();
    else if (tag === bytesTag(2)) readArrival(wire, wire.fieldEnd(end), stop);
    else if (tag === bytesTag(3)) readDeparture(wire, wire.fieldEnd(end), stop);
    else if (tag === bytesTag(4)) stop.stopId = wire.readId(end);
    else if (tag === varintTag(5)) stop.relationship = wire.readInt32();
    else wire.skipField(tag, end);
  }
  return stop;
}

function readArrival(wire: Wire, end: number, stop: StopUpdate): void {
  while (wire.hasField(end)) {
    const tag = wire.readVarint();
    if (tag === varintTag(1)) stop.arrivalDelay = wire.readInt32();
    else if (tag === varintTag(2)) stop.arrivalTime = instant(wire.readVarint(true));
    else wire.skipField(tag, end);
  }
}

function readDeparture(wire: Wire, end: number, stop: StopUpdate): void {
  while (wire.hasField(end)) {
    const tag = wire.readVarint();
    if (tag === varintTag(1)) stop.departureDelay = wire.readInt32();
    else if (tag === varintTag(2)) stop.departureTime = instant(wire.readVarint(true));
    else wire.skipField(tag, end);
  }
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
    const tag = wire.readVarint();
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
    const tag = wire.readVarint();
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
    const tag = wire.readVarint();
    if (tag === bytesTag(1)) id = wire.readId(end);
    else wire.skipField(tag, end);
  }
  return id;
}
