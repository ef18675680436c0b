import { InputError } from '@linepulse/base';
import bindings from 'gtfs-realtime-bindings';
import type { z } from 'zod';
import { FEED_LIMITS } from '../limits.ts';
import { vehicleSchema } from '../vehicles.ts';
import { otherJson, tooLarge } from './bad-bodies.ts';
import { alertSchema, entitySchema, feedSchema, tripUpdateSchema } from './json-schema.ts';
import { refuseOversizedJson } from './json-size.ts';
import { checkedId, type Entity, type Envelope, instant, missingField, type TripMessage } from './messages.ts';
import { tripReaderOf } from './trip-reader.ts';
import { Wire } from './wire.ts';

const { FeedHeader, TripUpdate } = bindings.transit_realtime;

/** Returns null if the body does not begin as JSON does. */
export function openJson(body: Buffer): Envelope | null {
  if (!/^\s*[{[]/.test(body.toString('utf8', 0, 1024))) return null;
  if (body.length > FEED_LIMITS.jsonBytes) throw tooLarge('The JSON body', FEED_LIMITS.jsonBytes);
  refuseOversizedJson(body);
  const text = new TextDecoder().decode(body);
  const feed = feedSchema.safeParse(parseJson(text));
  if (!feed.success) throw otherJson(text);
  const { header, entity: entities = [] } = feed.data;
  return {
    format: 'json',
    headerTime: instant(header.timestamp ?? null),
    isDifferential: header.incrementality === FeedHeader.Incrementality.DIFFERENTIAL,
    entityCount: entities.length,
    entity: (index) => readEntity(entities[index]),
  };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InputError(
      'malformed-json',
      'The body starts as JSON, but is cut short or has a syntax error.',
      'If this goes on, tell the publisher, or use their protobuf feed.',
    );
  }
}

function readEntity(json: unknown): Entity {
  const { id, isDeleted = false, tripUpdate, vehicle, alert } = checked(entitySchema, json);
  return {
    id: checkedId(id ?? null),
    isDeleted,
    trip: tripUpdate === undefined ? null : () => readTrip(tripUpdate),
    vehicle: vehicle === undefined ? null : () => checked(vehicleSchema, vehicle),
    alert: alert === undefined ? null : () => checked(alertSchema, alert),
  };
}

/** By way of protobuf, so that trip updates have one reader. */
function readTrip(json: unknown): TripMessage {
  const bytes = Buffer.from(TripUpdate.encode(checked(tripUpdateSchema, json)).finish());
  return tripReaderOf(new Wire(bytes))(bytes.length);
}

function checked<Value>(schema: z.ZodType<Value>, json: unknown): Value {
  const result = schema.safeParse(json, { reportInput: true });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const field = issue?.path.join('.') || 'the entity';
  if (issue?.input === undefined) throw missingField(field);
  throw new InputError('malformed-entity', `The value of ${field} is not of the kind that GTFS-Realtime asks for.`);
}
