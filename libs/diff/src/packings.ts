import { AS_IS, fields, listOf, optional, orNull, type Packing, RECORD_KEY, unstored } from '@linepulse/base';
import {
  type Alert,
  CALL_FIELDS,
  type Call,
  TRIP_INSTANCE,
  TRIP_INSTANCE_FIELDS,
  type Trip,
  type Vehicle,
} from '@linepulse/model';
import type { Journey, OpenCall, Sighting } from './hfp/tables.ts';
import type { HeldCalls, Tracked } from './state.ts';

const TRACKING_FIELDS = { publishedAt: AS_IS, missingSince: AS_IS, listedIn: unstored(0), journey: unstored(null) };

const tracked = <Value extends object>(value: Packing<Value>) => fields<Tracked<Value>>({ value, ...TRACKING_FIELDS });

export const TRACKED_TRIP = tracked(
  fields<Trip>({
    ...TRIP_INSTANCE_FIELDS,
    key: RECORD_KEY,
    status: AS_IS,
    stop: AS_IS,
    station: AS_IS,
    delay: AS_IS,
    predictedTime: AS_IS,
  }),
);

export const TRACKED_ALERT = fields<Tracked<Alert>>({ value: AS_IS, ...TRACKING_FIELDS });

export const TRACKED_VEHICLE = tracked(
  fields<Vehicle>({
    key: RECORD_KEY,
    label: AS_IS,
    lat: AS_IS,
    lon: AS_IS,
    speed: AS_IS,
    bearing: AS_IS,
    time: AS_IS,
    line: AS_IS,
    trip: orNull(TRIP_INSTANCE),
    stop: AS_IS,
    stopSequence: AS_IS,
    stopStatus: AS_IS,
    delay: AS_IS,
    lineName: AS_IS,
    headsign: AS_IS,
    isUnderWay: optional(),
  }),
);

export const HELD_CALLS = fields<HeldCalls>({
  told: AS_IS,
  ahead: listOf(fields<Call>(CALL_FIELDS)),
  lastPassed: AS_IS,
  vehicleId: AS_IS,
  gone: optional(),
  listedIn: unstored(0),
});

export const HFP_JOURNEY = fields<Journey>({
  name: RECORD_KEY,
  start: AS_IS,
  trip: TRIP_INSTANCE,
  firstStop: AS_IS,
  hasLeft: AS_IS,
  calls: listOf(fields<OpenCall>({ ...CALL_FIELDS, plannedTime: AS_IS, vehicleId: AS_IS, departedBy: AS_IS })),
  sightings: listOf(
    fields<Sighting>({ timeMs: AS_IS, upcomingUntil: AS_IS, stage: AS_IS, stop: AS_IS, station: AS_IS, delay: AS_IS }),
  ),
});
