import { at, InputError, messageOf } from '@linepulse/base';
import bindings, { type transit_realtime as Rt } from 'gtfs-realtime-bindings';
import { FEED_LIMITS, megabytes } from '../limits.ts';
import { cutShort, tooManyEntities } from './bad-bodies.ts';
import type { Entity, Envelope, TripMessage } from './messages.ts';
import type { StopOnWire } from './stop-reader.ts';
import { readTripUpdate } from './trip-reader.ts';
import { instant, missingField } from './values.ts';
import { bytesTag, varintTag, Wire } from './wire.ts';

const { Alert, FeedHeader, VehiclePosition } = bindings.transit_realtime;

type Header = Pick<Envelope, 'headerTime' | 'isDifferential'>;

/** Steps over the entities without decoding them. Returns null if the body is not a protobuf feed at all. */
export function openProtobuf(body: Buffer): Envelope | null {
  const wire = new Wire(body);
  const entityOffsets: number[] = [];
  let header: Header | null = null;
  try {
    while (wire.hasField(body.length) && entityOffsets.length <= FEED_LIMITS.entities) {
      const tag = wire.readVarint();
      if (tag === bytesTag(2)) entityOffsets.push(wire.pos);
      if (tag === bytesTag(1)) header = readHeader(wire, wire.fieldEnd(body.length));
      else wire.skipField(tag, body.length);
    }
  } catch {
    if (!header) return null;
    if (wire.pos >= body.length) throw cutShort();
    throw new InputError(
      'malformed-protobuf',
      `The body starts as GTFS-Realtime, but is damaged at byte ${wire.pos} of ${body.length}.`,
      'Check that nothing on the way treats it as text or adds to it.',
    );
  }
  if (!header) return null;
  if (entityOffsets.length > FEED_LIMITS.entities) throw tooManyEntities();
  const stops: StopOnWire[] = [];
  const readTrip = (wire: Wire, end: number) => readTripUpdate(wire, end, stops);
  return {
    format: 'protobuf',
    ...header,
    entityCount: entityOffsets.length,
    entity: (index) => readEntity(wire, at(entityOffsets, index), readTrip),
  };
}

/** The version is required, but nothing depends on it, so a header with only a time will do. */
function readHeader(wire: Wire, end: number): Header {
  const header: Header = { headerTime: null, isDifferential: false };
  let hasVersion = false;
  while (wire.hasField(end)) {
    const tag = wire.readVarint();
    hasVersion ||= tag === bytesTag(1);
    if (tag === varintTag(2)) header.isDifferential = wire.readInt32() === FeedHeader.Incrementality.DIFFERENTIAL;
    else if (tag === varintTag(3)) header.headerTime = instant(wire.readVarint());
    else wire.skipField(tag, end);
  }
  if (!hasVersion && header.headerTime === null) throw missingField('gtfs_realtime_version');
  return header;
}

function readEntity(wire: Wire, offset: number, readTrip: (wire: Wire, end: number) => TripMessage): Entity {
  wire.pos = offset;
  const end = wire.fieldEnd(wire.length);
  const entity: Entity = { id: null, isDeleted: false, trip: null, vehicle: null, alert: null };
  while (wire.hasField(end)) {
    const tag = wire.readVarint();
    if (tag === bytesTag(1)) entity.id = wire.readId(end) ?? '';
    else if (tag === varintTag(2)) entity.isDeleted = wire.readBoolean();
    else if (tag === bytesTag(3)) entity.trip = deferred(wire, end, readTrip);
    else if (tag === bytesTag(4)) entity.vehicle = deferred(wire, end, readVehicle);
    else if (tag === bytesTag(5)) entity.alert = deferred(wire, end, readAlert);
    else wire.skipField(tag, end);
  }
  return entity;
}

/** Steps over a part of an entity, and returns the means to read it later. */
function deferred<Part>(wire: Wire, entityEnd: number, read: (wire: Wire, end: number) => Part): () => Part {
  const end = wire.fieldEnd(entityEnd);
  const start = wire.pos;
  wire.pos = end;
  return () => {
    if (end - start > FEED_LIMITS.entityBytes) {
      throw new InputError('entity-too-large', `It is larger than the limit of ${megabytes(FEED_LIMITS.entityBytes)}.`);
    }
    wire.pos = start;
    return read(wire, end);
  };
}

function withBindings<Part>(type: { decode(bytes: Uint8Array): Part }) {
  return (wire: Wire, end: number): Part => {
    try {
      return type.decode(wire.buf.subarray(wire.pos, end));
    } catch (error) {
      const field = /^missing required '(\w+)'/.exec(messageOf(error))?.[1];
      throw field ? missingField(field) : error;
    }
  };
}

const readVehicle = withBindings<Rt.IVehiclePosition>(VehiclePosition);
const readAlert = withBindings<Rt.IAlert>(Alert);
