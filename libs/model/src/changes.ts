import { ALERT, CALL, TRIP, TRIP_INSTANCE, VEHICLE } from './entities.ts';
import { type Field, field, type Unpacked, type ValueOf } from './fields.ts';
import { PREDICTION, type Prediction } from './predictions.ts';

export const CHANGE_KINDS = ['added', 'changed', 'heartbeat', 'missing', 'removed'] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** Where an entity was last published, so that a filtered reader can tell that it left. */
const PLACE = { line: field.text.orNull(), lat: field.number.orNull(), lon: field.number.orNull() };
export type Place = ValueOf<typeof PLACE>;

const changeOf = <Value>(value: Field<Value, unknown>) => ({
  kind: field.oneOf(CHANGE_KINDS),
  /** On `missing` and `removed`, the last value published. */
  value,
  /** Set on `changed` when the entity was live, and on another line or in another place. */
  from: field.object(PLACE).orNull(),
});

export const CHANGE = field.union('entity', {
  trip: changeOf(field.object(TRIP)),
  vehicle: changeOf(field.object(VEHICLE)),
  alert: changeOf(field.object(ALERT)),
});
export type Change = (typeof CHANGE)['types']['value'];
export type ChangeOf<Type extends Change['entity']> = Extract<Change, { entity: Type }>;

/** Whether the entity is in the live views after a change of this kind. */
export const isLive = (kind: ChangeKind): boolean => kind !== 'missing' && kind !== 'removed';

export const VISIT_SOURCES = ['event', 'position', 'reported', 'prediction'] as const;
/** Best first. */
export type VisitSource = (typeof VISIT_SOURCES)[number];

/** Stops that a feed says a trip has passed or skipped since it last said so. A later word replaces an earlier. */
export const PASSAGE = {
  trip: field.object(TRIP_INSTANCE),
  vehicleId: field.id.orNull(),
  source: field.oneOf(VISIT_SOURCES.filter((source) => source !== 'position')),
  calls: field.list(field.object(CALL)),
};
export type Passage = ValueOf<typeof PASSAGE>;

const CROSSING = field
  .object({
    time: field.instant,
    /** The times of the two fixes between which it lay. */
    after: field.instant,
    by: field.instant,
    /** How many seconds `time` could be off. */
    precision: field.number,
  })
  .orNull();

/** Stops that a vehicle's positions show it to have reached or left. */
export const POSITION_PASSAGE = {
  trip: field.object(TRIP_INSTANCE),
  vehicleId: field.id,
  saidAt: field.instant,
  calls: field.list(
    field.object({
      /** Its index in the trip's plan, if it has one. */
      call: field.number.orNull(),
      stop: CALL.stop,
      sequence: CALL.sequence,
      noticedAt: field.instant.orNull(),
      arrival: CROSSING,
      departure: CROSSING,
      /** On leaving. */
      occupancy: VEHICLE.occupancy,
      occupancyPercent: VEHICLE.occupancyPercent,
    }),
  ),
};
export type PositionPassage = ValueOf<typeof POSITION_PASSAGE>;

/** One shard's part of a publication. */
export const BATCH = {
  changes: field.packed(CHANGE),
  /** Trips, as they were, that have moved to another line. Their old shard must let go; they are not public changes. */
  departed: field.packed(field.object(TRIP)),
  passages: field.packed(field.object(PASSAGE)),
  positionPassages: field.packed(field.object(POSITION_PASSAGE)),
  predictions: field.packed(field.object(PREDICTION)),
};
export interface Batch extends Unpacked<Omit<ValueOf<typeof BATCH>, 'predictions'>> {
  /** Few readers want them, so they are unpacked only when they are gone through. */
  predictions?: Iterable<Prediction>;
}

/** What a differ commits in one step: one entry of the network's change stream. */
export interface Publication extends Batch {
  /** The snapshot time, T; for a batch of HFP messages, when it was received. */
  time: number;
  /**
   * At a `snapshot`, every running trip of the feed gives a sample. An `update` (HFP between two cuts) gives none.
   * An `end` says that the feed has stopped for good, so whatever is open for it closes.
   */
  type: 'snapshot' | 'update' | 'end';
  /** For how long after `time` the feed lends to the others without a further word. */
  freshSeconds?: number | undefined;
}

/** A feed lends for this long, or for three of its usual updates if that is longer. */
export const LEAST_FRESH_SECONDS = 120;
