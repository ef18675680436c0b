import type { Alert, EntityType, TripUpdate, Vehicle } from './entities.ts';

/** Entities left out of a snapshot for one reason. */
export interface Reject {
  entity: EntityType | 'unknown';
  /** `skipped` is a sound entity that the rules leave out; `error` is a broken one, bound for dead letters. */
  outcome: 'skipped' | 'error';
  /** A stable name in kebab case, such as `stale-position`. */
  reason: string;
  /** The entity's id, or its place in the feed where it has none. */
  id: string;
  detail: string;
}

/** Something wrong with a feed or a timetable, said so that its publisher can act on it. */
export interface Finding {
  /** A stable name in kebab case, such as `unmatched-trips`. */
  code: string;
  message: string;
  /** How many entities or rows show it. */
  count: number;
  example: string | null;
}

/** What a source makes of the soundness of what it has read. A share is null where there is too little to tell. */
export interface FeedReview {
  findings: Finding[];
  /** Of the trips that a timetable should have, those that it does. */
  matchedShare: number | null;
  /** Of the timetable's trips under way, those that the feed names. */
  plannedShare: number | null;
}

/** One accepted poll of a feed, with every rule about single entities applied. Keys are unique in each list. */
export interface Snapshot {
  /** The snapshot time, T. */
  time: number;
  trips: TripUpdate[];
  vehicles: Vehicle[];
  alerts: Alert[];
  rejects: Reject[];
}

/** A snapshot as the workers pass it on. Its trips may be made one at a time, as they are gone through. */
export interface PackedSnapshot extends Omit<Snapshot, 'trips'> {
  trips: Iterable<TripUpdate>;
}

export const OUTCOMES = ['event', 'unchanged', 'skipped', 'error'] as const;
export type Outcome = (typeof OUTCOMES)[number];
