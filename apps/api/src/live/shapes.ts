import { TRIP_STATUSES } from '@linepulse/model';
import { z } from 'zod';
import { instant, number, text } from '../http/fields.ts';

// The entities as the lists and the change stream give them.

const feed = z.string().describe('The feed that it comes from. Two feeds may use the same key.');
const delay = number.describe('Seconds; late is positive. Null is unknown, not on time.');

export const tripSchema = z
  .object({
    entity: z.literal('trip'),
    key: z.string(),
    tripId: text,
    serviceDate: text,
    startTime: text,
    line: text,
    lineName: text,
    direction: number,
    headsign: text,
    status: z.enum(TRIP_STATUSES),
    stop: text.describe('The next stop.'),
    stopName: text,
    station: text,
    delay,
    predictedTime: instant.nullable().describe('When it is due at its next stop, where there is no delay.'),
    feed,
  })
  .meta({ id: 'Trip' });

export const vehicleSchema = z
  .object({
    entity: z.literal('vehicle'),
    id: z.string(),
    label: text,
    lat: number,
    lon: number,
    speed: number.describe('Metres a second.'),
    bearing: number,
    line: text,
    lineName: text,
    direction: number,
    headsign: text,
    tripId: text,
    tripKey: text,
    stop: text,
    stopName: text,
    delay,
    time: instant.nullable(),
    feed,
  })
  .meta({ id: 'Vehicle' });

const selector = z.object({
  agency: text,
  line: text,
  routeType: number,
  direction: number,
  tripId: text,
  serviceDate: text,
  startTime: text,
  stop: text,
});

export const alertSchema = z
  .object({
    entity: z.literal('alert'),
    id: z.string(),
    header: text,
    description: text,
    url: text,
    cause: text,
    effect: text,
    severity: text,
    activePeriods: z.array(z.object({ start: instant.nullable(), end: instant.nullable() })),
    selectors: z.array(selector).describe('The fields of one apply together; separate ones each apply alone.'),
    feed,
  })
  .meta({ id: 'Alert' });

export interface Shapes {
  trip: z.output<typeof tripSchema>;
  vehicle: z.output<typeof vehicleSchema>;
  alert: z.output<typeof alertSchema>;
}
