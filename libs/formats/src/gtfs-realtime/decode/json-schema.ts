import bindings from 'gtfs-realtime-bindings';
import { z } from 'zod';

// The JSON form, checked and brought to the shape that the bindings give. Their own `fromObject` will not do:
// it reads a delay of "" or "soon" as 0, and an unknown relationship as SCHEDULED.

const { Alert, FeedHeader, TripDescriptor, TripUpdate } = bindings.transit_realtime;

const UNKNOWN_ENUM_VALUE = -1;

const camelCase = (key: string): string =>
  key.replace(/^[A-Z]/, (first) => first.toLowerCase()).replace(/_([a-z])/g, (_, next) => next.toUpperCase());

/** Spells keys as the bindings do, and drops what says nothing. */
function tidied(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== null && field !== '');
  return Object.fromEntries(fields.map(([key, field]) => [camelCase(key), field]));
}

const message = <Shape extends z.ZodRawShape>(shape: Shape) => z.preprocess(tidied, z.object(shape));

/** Feeds converted from XML send a list of one as its only item. */
const list = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item)).optional();

const number = z.preprocess((value) => (typeof value === 'string' && value.trim() ? Number(value) : value), z.number());
const int64 = number.transform((value) => Math.min(Math.max(Math.floor(value), 0), Number.MAX_SAFE_INTEGER)).optional();
const int32 = number.transform(Math.round).pipe(z.int32()).optional();
const uint32 = number.pipe(z.uint32()).optional();
// Passing through UTF-8 mends half a surrogate pair, which JSON can spell and a database refuses.
const text = z.union([z.string(), z.number()]).transform((value) => Buffer.from(String(value)).toString());

function enumeration(values: object) {
  const numbers = new Map<string, number>(Object.entries(values));
  const byName = z.string().transform((name) => numbers.get(name.toUpperCase()) ?? UNKNOWN_ENUM_VALUE);
  return z
    .union([number.transform((value) => (value === (value | 0) ? value : UNKNOWN_ENUM_VALUE)), byName])
    .optional();
}

const start = { startDate: text.optional(), startTime: text.optional() };
const tripName = { tripId: text.optional(), ...start };
const trip = message({
  ...tripName,
  routeId: text.optional(),
  directionId: uint32,
  scheduleRelationship: enumeration(TripDescriptor.ScheduleRelationship),
  modifiedTrip: message({ affectedTripId: text.optional(), ...start }).optional(),
});
const event = message({
  time: int64,
  delay: int32,
  uncertainty: int32.catch(undefined),
  scheduledTime: int64,
}).optional();
const translated = message({
  translation: list(message({ text: text.default(''), language: text.optional() })),
}).optional();

export const tripUpdateSchema = message({
  trip,
  vehicle: message({ id: text.optional(), label: text.optional().catch(undefined) }).optional(),
  timestamp: int64,
  delay: int32,
  tripProperties: message(tripName).optional(),
  stopTimeUpdate: list(
    message({
      stopId: text.optional(),
      stopSequence: uint32,
      arrival: event,
      departure: event,
      scheduleRelationship: enumeration(TripUpdate.StopTimeUpdate.ScheduleRelationship),
      stopTimeProperties: message({ assignedStopId: text.optional() }).optional(),
    }),
  ),
});

const periods = list(message({ start: int64, end: int64 }));

export const alertSchema = message({
  activePeriod: periods,
  communicationPeriod: periods,
  impactPeriod: periods,
  informedEntity: list(
    message({
      agencyId: text.optional(),
      routeId: text.optional(),
      routeType: int32,
      directionId: uint32,
      trip: trip.optional(),
      stopId: text.optional(),
    }),
  ),
  cause: enumeration(Alert.Cause),
  effect: enumeration(Alert.Effect),
  severityLevel: enumeration(Alert.SeverityLevel),
  url: translated,
  headerText: translated,
  descriptionText: translated,
});

/** For the schema of a position, which lies beside its reader. */
export const json = { message, number, int64, uint32, text, enumeration, trip };

const part = z.unknown().optional();

export const entitySchema = message({
  id: text.optional(),
  isDeleted: z.union([z.boolean(), z.stringbool()]).optional(),
  tripUpdate: part,
  vehicle: part,
  alert: part,
});

/** An error page in JSON can have a `header` too, and must not pass for a feed with nothing in it. */
export const feedSchema = message({
  header: message({
    gtfsRealtimeVersion: text.optional(),
    incrementality: enumeration(FeedHeader.Incrementality),
    timestamp: int64,
  }),
  entity: list(z.unknown()),
  // Some serialisers rename every list. Such a body is refused, as it would read as empty.
  entities: z.never().optional(),
}).refine(({ header, entity }) => entity !== undefined || header.gtfsRealtimeVersion !== undefined);
