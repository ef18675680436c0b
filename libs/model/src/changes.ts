import type { Call, Entities, EntityType, Trip, TripInstance } from './entities.ts';

export const CHANGE_KINDS = ['added', 'changed', 'heartbeat', 'missing', 'removed'] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** Where an entity was last published, so that a filtered reader can tell that it left. */
export interface Place {
  line: string | null;
  lat: number | null;
  lon: number | null;
}

export interface ChangeOf<Type extends EntityType> {
  entity: Type;
  kind: ChangeKind;
  /** On `missing` and `removed`, the last value published. */
  value: Entities[Type];
  /** Set on `changed` when the entity was live, and on another line or in another place. */
  from: Place | null;
}
export type Change = { [Type in EntityType]: ChangeOf<Type> }[EntityType];

/** Whether the entity is in the live views after a change of this kind. */
export const isLive = (kind: ChangeKind): boolean => kind !== 'missing' && kind !== 'removed';

export const VISIT_SOURCES = ['event', 'position', 'reported', 'prediction'] as const;
/** Best first. */
export type VisitSource = (typeof VISIT_SOURCES)[number];

/** Stops that a feed says a trip has passed or skipped since it last said so. A later word replaces an earlier. */
export interface Passage {
  trip: TripInstance;
  vehicleId: string | null;
  source: Exclude<VisitSource, 'position'>;
  calls: Call[];
}

/** One shard's part of a publication. */
export interface Batch {
  changes: Change[];
  /** Trips, as they were, that have moved to another line. Their old shard must let go; they are not public changes. */
  departed: Trip[];
  passages: Passage[];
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
}
