import { AS_IS, type FieldPackings, fields, listOf, optional, RECORD_KEY, Records, unstored } from '@linepulse/base';
import {
  ALERT,
  CALL,
  type Call,
  type Entities,
  type Occupancy,
  packingOf,
  packingsOf,
  TRIP,
  type TripInstance,
  VEHICLE,
} from '@linepulse/model';
import { newForecastState, newTrackerState } from '@linepulse/tracking';
import type { DeadLetter } from './dead-letters.ts';

/** What a differ remembers of one entity. The fingerprint is a few fields of the value. */
export interface Tracked<Value> {
  /** As last published. */
  value: Value;
  /** By snapshot time. */
  publishedAt: number;
  /** The number of the first snapshot without it; null while it is live. */
  missingSince: number | null;
  /** The number of the last snapshot with it. Only that snapshot's diff reads it, so it need not be stored. */
  listedIn: number;
}

/** What a trip's last update said of the stops around it. Only trips with such stops have one. */
export interface HeldCalls {
  /** Digests of the past calls that are still listed, so that they are not passed on again. */
  told: number[];
  /** The calls that are nearly due. */
  ahead: Call[];
  /** The stop of the last call listed before those. */
  lastPassed: string | null;
  vehicleId: string | null;
  /** How old the update that gave `ahead` was when it was last listed. */
  ageSeconds?: number;
  /** Set while the trip is absent and may come back. `hasEnded` is false if it went in an outage. */
  gone?: { trip: TripInstance; at: number; listedAt: number; hasEnded: boolean };
  /** As in `Tracked`. */
  listedIn: number;
}

/** How full a vehicle has been since a time. */
export type Load = [since: number, occupancy: Occupancy | null, percent: number | null];

export type TrackedTables = { [Type in keyof Entities]: Records<Tracked<Entities[Type]>> };

const tracked = <Value extends { key: string }>(value: FieldPackings<Value>) =>
  fields<Tracked<Value>>({
    value: fields<Value>({ ...value, key: RECORD_KEY }),
    publishedAt: AS_IS,
    missingSince: AS_IS,
    listedIn: unstored(0),
  });
const TRACKED_TRIP = tracked<Entities['trip']>(packingsOf(TRIP));
const TRACKED_VEHICLE = tracked<Entities['vehicle']>(packingsOf(VEHICLE));
const TRACKED_ALERT = tracked<Entities['alert']>(packingsOf(ALERT));

const HELD_CALLS = fields<HeldCalls>({
  told: AS_IS,
  ahead: listOf(packingOf(CALL)),
  lastPassed: AS_IS,
  vehicleId: AS_IS,
  ageSeconds: optional(),
  gone: optional(),
  listedIn: unstored(0),
});

export const newDifferState = () => ({
  trip: new Records(TRACKED_TRIP),
  vehicle: new Records(TRACKED_VEHICLE),
  alert: new Records(TRACKED_ALERT),
  calls: new Records<HeldCalls>(HELD_CALLS),
  ...newTrackerState(),
  ...newForecastState(),
  /** By vehicle, its last few. */
  loads: new Records<Load[]>(),
  deadLetters: new Records<DeadLetter>(),
  counters: new Records<number>(),
});

export type DifferState = ReturnType<typeof newDifferState>;
export type TableName = keyof DifferState;

/** Snapshots are numbered from 1. */
export const lastSnapshotNumber = ({ counters }: DifferState): number => counters.get('snapshots') ?? 0;
