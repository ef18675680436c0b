import { crc32, gunzipSync } from 'node:zlib';
import { at, InputError, isGzip, messageOf, range } from '@linepulse/base';
import { ENTITY_TYPES, type EntityType } from '@linepulse/model';
import bindings from 'gtfs-realtime-bindings';
import { cutShort, notAFeed, tooLarge, tooManyEntities, tooManyParts } from './decode/bad-bodies.ts';
import { openJson } from './decode/json.ts';
import { type Entity, type Envelope, instant, missingField, type TripMessage } from './decode/messages.ts';
import { tripReaderOf } from './decode/trip-reader.ts';
import { bytesTag, varintTag, Wire } from './decode/wire.ts';
import { FEED_LIMITS, megabytes } from './limits.ts';

/** One poll of a GTFS-Realtime feed, with its entities not yet decoded. */
export interface Feed extends Omit<Envelope, 'isDifferential'> {
  /** Equal for equal bodies, packed or not. */
  digest: string;
}

/** Judges the body by its bytes, as content types are often wrong. A bad poll throws `InputError`. */
export function openFeed(received: Uint8Array): Feed {
  if (received.length > FEED_LIMITS.bodyBytes) throw tooLarge('The body', FEED_LIMITS.bodyBytes);
  const body = unpacked(Buffer.from(received.buffer, received.byteOffset, received.length));
  // Protobuf comes first because its opening bytes can spell a line break and a brace.
  const envelope = openProtobuf(body) ?? openJson(body);
  if (!envelope) throw notAFeed(body);
  const { isDifferential, ...feed } = envelope;
  if (isDifferential) {
    throw new InputError(
      'differential-feed',
      'The feed is in DIFFERENTIAL mode, whose meaning GTFS-Realtime leaves undefined.',
      'Ask the publisher for a FULL_DATASET feed.',
    );
  }
  return { ...feed, digest: `${body.length.toString(36)}-${crc32(body).toString(36)}` };
}

/** Twice at most: a server may compress a file that is already a `.gz`. */
function unpacked(body: Buffer): Buffer {
  const once = isGzip(body) ? gunzip(body) : body;
  return isGzip(once) ? gunzip(once) : once;
}

function gunzip(body: Buffer): Buffer {
  try {
    return gunzipSync(body, { maxOutputLength: FEED_LIMITS.bodyBytes, chunkSize: 256 * 1024 });
  } catch (error) {
    const code = error instanceof Error && 'code' in error ? error.code : null;
    if (code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge('Unpacked, the body', FEED_LIMITS.bodyBytes);
    if (code === 'Z_BUF_ERROR') throw cutShort();
    throw new InputError('malformed-gzip', 'The body is gzip, but damaged.', 'If this goes on, tell the publisher.');
  }
}

const { Alert, FeedHeader, VehiclePosition } = bindings.transit_realtime;

type Header = Pick<Envelope, 'headerTime' | 'isDifferential'>;

/** Steps over the entities without decoding them. Returns null if the body is not a protobuf feed at all. */
function openProtobuf(body: Buffer): Envelope | null {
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
  const readTrip = tripReaderOf(wire);
  const readAlert = alertReaderOf(wire);
  return {
    format: 'protobuf',
    ...header,
    entityCount: entityOffsets.length,
    entity: (index) => readEntity(wire, at(entityOffsets, index), readTrip, readAlert),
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

function readEntity(
  wire: Wire,
  offset: number,
  readTrip: (end: number) => TripMessage,
  readAlert: ReturnType<typeof alertReaderOf>,
): Entity {
  wire.pos = offset;
  const end = wire.fieldEnd(wire.length);
  const entity: Entity = { id: null, isDeleted: false, trip: null, vehicle: null, alert: null };
  while (wire.hasField(end)) {
    const tag = wire.readVarint();
    if (tag === bytesTag(1)) entity.id = wire.readId(end) ?? '';
    else if (tag === varintTag(2)) entity.isDeleted = wire.readBoolean();
    else if (tag === bytesTag(3)) entity.trip = deferred(wire, end, readTrip);
    else if (tag === bytesTag(4)) entity.vehicle = deferred(wire, end, withBindings(wire, VehiclePosition));
    else if (tag === bytesTag(5)) entity.alert = deferred(wire, end, readAlert);
    else wire.skipField(tag, end);
  }
  return entity;
}

/** Steps over a part of an entity, and returns the means to read it later. */
function deferred<Part>(wire: Wire, entityEnd: number, read: (end: number) => Part): () => Part {
  const end = wire.fieldEnd(entityEnd);
  const start = wire.pos;
  wire.pos = end;
  return () => {
    if (end - start > FEED_LIMITS.entityBytes) {
      throw new InputError('entity-too-large', `It is larger than the limit of ${megabytes(FEED_LIMITS.entityBytes)}.`);
    }
    wire.pos = start;
    return read(end);
  };
}

/** An alert's URL, header and description, and the texts that follow them. */
const TRANSLATED_TAGS = new Set([8, 10, 11, 12, 13, 14, 15, 16, 17, 18].map(bytesTag));

/** Counts before it decodes: two bytes on the wire make a selector of a hundred in memory. */
function alertReaderOf(wire: Wire) {
  const decode = withBindings(wire, Alert);
  let fields = 0;
  function count(end: number, isAlert: boolean): void {
    while (wire.hasField(end)) {
      if (++fields > FEED_LIMITS.alertFields) throw tooManyParts(FEED_LIMITS.alertFields, 'fields in its alerts');
      const tag = wire.readVarint();
      if (isAlert && TRANSLATED_TAGS.has(tag)) count(wire.fieldEnd(end), false);
      else wire.skipField(tag, end);
    }
  }
  return (end: number) => {
    const start = wire.pos;
    count(end, true);
    wire.pos = start;
    return decode(end);
  };
}

const LOOKED_AT_ENTITIES = 200;

/** The kinds of entity among some that are spread through a feed. It decodes none of them. */
export function kindsIn({ entityCount, entity }: Feed): EntityType[] {
  const count = Math.min(entityCount, LOOKED_AT_ENTITIES);
  const entities = range(count).flatMap((index) => {
    try {
      return entity(Math.round((index * (entityCount - 1)) / Math.max(1, count - 1)));
    } catch {
      // Whoever reads the snapshot counts it as a dead letter.
      return [];
    }
  });
  return ENTITY_TYPES.filter((kind) => entities.some((parts) => parts[kind] !== null));
}

function withBindings<Part>(wire: Wire, type: { decode(bytes: Uint8Array): Part }) {
  return (end: number): Part => {
    try {
      return type.decode(wire.buf.subarray(wire.pos, end));
    } catch (error) {
      const field = /^missing required '(\w+)'/.exec(messageOf(error))?.[1];
      throw field ? missingField(field) : error;
    }
  };
}
