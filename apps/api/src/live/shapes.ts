import {
  ALERT,
  DELAY_SOURCES,
  type Field,
  type FieldList,
  type ShownOf,
  shownFields,
  TRIP,
  VEHICLE,
} from '@linepulse/model';
import { z } from 'zod';
import { instant, number, text } from '../http/fields.ts';

// The entities as the lists and the change stream give them.

function schemaOf({ type, traits }: Field): z.ZodType {
  let schema: z.ZodType = z.string();
  if (type.is === 'number' || type.is === 'boolean') schema = z[type.is]();
  else if (type.is === 'instant') schema = instant;
  else if (type.is === 'word') schema = z.enum(type.words);
  else if (type.is === 'list') schema = z.array(schemaOf(type.item));
  else if (type.is === 'object') schema = z.object(shapeOf(type.fields));
  if (traits.isNullable) schema = schema.nullable();
  return traits.description ? schema.describe(traits.description) : schema;
}

export const shapeOf = <List extends FieldList>(list: List) =>
  Object.fromEntries(shownFields(list).map(([name, field]) => [name, schemaOf(field)])) as {
    [Name in keyof ShownOf<List>]: z.ZodType<ShownOf<List>[Name], ShownOf<List>[Name]>;
  };

/** @param columns the first columns of its CSV, which keep their places when fields are added */
const entitySchema = <Shape extends z.ZodRawShape>(id: string, columns: string, shape: Shape) =>
  z
    .object({ ...(Object.fromEntries(columns.split(' ').map((name) => [name, null])) as object), ...shape })
    .meta({ id });

const feed = z.string().describe('The feed that it comes from. Two feeds may use the same key.');

export const tripSchema = entitySchema(
  'Trip',
  'entity key tripId serviceDate startTime line lineName direction headsign status stop stopName station delay predictedTime feed',
  {
    entity: z.literal('trip'),
    ...shapeOf(TRIP),
    lineName: text,
    headsign: text,
    stopName: text,
    feed,
    delaySource: z.enum(DELAY_SOURCES).describe("`position` where it is worked out from its vehicle's position."),
    asOf: instant.describe('The time of that position, or else of the snapshot of its last change or heartbeat.'),
  },
);

const ofItsTrip = { direction: number, tripId: text, tripKey: text };
export const vehicleSchema = entitySchema(
  'Vehicle',
  'entity id label lat lon speed bearing line lineName direction headsign tripId tripKey stop stopName delay time feed',
  {
    entity: z.literal('vehicle'),
    id: z.string(),
    ...shapeOf(VEHICLE),
    ...ofItsTrip,
    stopName: text,
    feed,
    inferred: z.boolean().describe('Whether it names only its route, and its trip was worked out.'),
  },
);

export const alertSchema = entitySchema(
  'Alert',
  'entity id header description url cause effect severity activePeriods selectors feed',
  { entity: z.literal('alert'), id: z.string(), ...shapeOf(ALERT), feed },
);

export interface Shapes {
  trip: z.output<typeof tripSchema>;
  vehicle: z.output<typeof vehicleSchema>;
  alert: z.output<typeof alertSchema>;
}
