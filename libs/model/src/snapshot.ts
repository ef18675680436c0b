import { ALERT, ENTITY_TYPES, TRIP_UPDATE, VEHICLE } from './entities.ts';
import { field, type Unpacked, type ValueOf } from './fields.ts';

/** Entities left out of a snapshot for one reason. */
export const REJECT = {
  entity: field.oneOf([...ENTITY_TYPES, 'unknown']),
  /** `skipped` is a sound entity that the rules leave out; `error` is a broken one, bound for dead letters. */
  outcome: field.oneOf(['skipped', 'error']),
  /** A stable name in kebab case, such as `stale-position`. */
  reason: field.text,
  /** The entity's id, or its place in the feed where it has none. */
  id: field.id,
  detail: field.text,
};
export type Reject = ValueOf<typeof REJECT>;

/** Something wrong with a feed or a timetable, said so that its publisher can act on it. */
export interface Finding {
  /** A stable name in kebab case, such as `unmatched-trips`. */
  code: string;
  message: string;
  /** How many entities or rows show it. */
  count: number;
  example: string | null;
}

/** The entities that keep changing while a feed works. */
export const MOVING_KINDS = ['trip', 'vehicle'] as const;
export type MovingKind = (typeof MOVING_KINDS)[number];

export interface KindContent {
  /** Those that can be used. */
  count: number;
  /** Trips that are running, or vehicles on a trip. */
  active: number;
  leftOut: number;
  /** Equal while the feed says the same of them, whatever its header does. */
  digest: number;
}
export type SnapshotContent = Record<MovingKind, KindContent>;

/** What a source makes of the soundness of what it has read. A share is null where there is too little to tell. */
export interface FeedReview {
  findings: Finding[];
  /** Of the trips that a timetable should have, those that it does. */
  matchedShare: number | null;
  /** Of the timetable's trips under way, those that the feed names. */
  plannedShare: number | null;
  content?: SnapshotContent;
}

/** One accepted poll of a feed, with every rule about single entities applied. Keys are unique in each list. */
export const SNAPSHOT = {
  /** The snapshot time, T. */
  time: field.instant,
  trips: field.packed(field.object(TRIP_UPDATE)),
  /** Equal while the feed says the same of its trips, whatever its header does. */
  tripsDigest: field.number.optional(),
  vehicles: field.list(field.object(VEHICLE)),
  alerts: field.list(field.object(ALERT)),
  rejects: field.list(field.object(REJECT)),
};
/** As the workers pass it on. Its trips may be made one at a time, as they are gone through. */
export type PackedSnapshot = ValueOf<typeof SNAPSHOT>;
export type Snapshot = Unpacked<PackedSnapshot>;

export const OUTCOMES = ['event', 'unchanged', 'skipped', 'error'] as const;
export type Outcome = (typeof OUTCOMES)[number];
