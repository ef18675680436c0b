import { type Records, type SharedRecords, snug } from '@linepulse/base';
import {
  type Batch,
  byFeedOrder,
  isLive,
  partitionOf,
  shardRecordKey,
  type Trip,
  type TripInstance,
  type TripStatus,
  tripAmong,
  tripNameOf,
} from '@linepulse/model';

type Text = string | null;
/** One feed's word on a trip, from one snapshot time until another. The last is null while it stands. */
type KnownTrip = [
  feed: string,
  key: string,
  date: Text,
  start: Text,
  delay: number | null,
  status: TripStatus,
  fixTime?: number | null,
  since?: number,
  until?: number | null,
];

/** The trips of one line, from every feed, by trip id. One record for each trip would cost far more writes. */
export type TripsOfLine = Map<string, KnownTrip[]>;
export type TripName = Pick<TripInstance, 'key' | 'tripId' | 'serviceDate' | 'startTime'>;

const recordKeyOf = (partition: string): string => shardRecordKey(partition, '');
const stands = (known: KnownTrip): boolean => (known[8] ?? null) === null;

export function feedsOfLine(trips: TripsOfLine): string[] {
  const feeds: string[] = [];
  for (const words of trips.values()) for (const word of words) if (!feeds.includes(word[0])) feeds.push(word[0]);
  return feeds;
}

/** @param keepsPast whether a word that is replaced stays, for the vehicles of a feed that is behind */
export function noteTrips(
  lines: Records<TripsOfLine>,
  feed: string,
  { time, departed, changes }: Batch & { time: number },
  keepsPast: boolean,
): void {
  const touched = new Map<string, TripsOfLine>();
  const note = (trip: Trip, isThere: boolean) => {
    const partition = partitionOf(trip);
    const trips = touched.get(partition) ?? lines.get(recordKeyOf(partition)) ?? new Map<string, KnownTrip[]>();
    const name = tripNameOf(trip);
    touched.set(partition, trips);
    const { key, serviceDate, startTime, delay, status, fixTime = null } = trip;
    const words = trips.get(name) ?? [];
    const known = words.find((word) => word[0] === feed && word[1] === key && stands(word));
    if (known && isThere && known[3] === startTime && !keepsPast) {
      known[4] = delay;
      known[5] = status;
      known[6] = fixTime;
      return;
    }
    if (known) known[8] = time;
    const kept = words.filter((word) => keepsPast || word !== known);
    if (isThere) kept.push([feed, key, serviceDate, startTime, delay, status, fixTime, keepsPast ? time : 0, null]);
    if (kept.length > 0) trips.set(name, snug(kept));
    else trips.delete(name);
  };
  const isForgotten = (trip: Trip) =>
    !lines
      .get(recordKeyOf(partitionOf(trip)))
      ?.get(tripNameOf(trip))
      ?.some((word) => word[0] === feed && word[1] === trip.key && stands(word));
  for (const trip of departed) note(trip, false);
  for (const { entity, kind, value } of changes) {
    if (entity === 'trip' && (kind !== 'heartbeat' || isForgotten(value))) note(value, isLive(kind));
  }
  for (const [partition, trips] of touched) {
    if (trips.size > 0) lines.set(recordKeyOf(partition), trips);
    else lines.delete(recordKeyOf(partition));
  }
}

/** Forgets a feed's words that had been replaced by a time. With an infinite one, those that stand go too. */
export function forgetPast(lines: SharedRecords<TripsOfLine>, feed: string, time: number): void {
  const isOver = (word: KnownTrip) => word[0] === feed && (word[8] ?? Number.POSITIVE_INFINITY) <= time;
  for (const [recordKey, trips] of lines.ofFeed(feed)) {
    for (const [name, words] of trips) {
      if (!words.some(isOver)) continue;
      const kept = words.filter((word) => !isOver(word));
      if (kept.length > 0) trips.set(name, kept);
      else trips.delete(name);
      lines.touch(recordKey);
    }
    if (trips.size === 0) lines.delete(recordKey);
  }
}

const spelledOut = ([, key, serviceDate, startTime, delay, status, fixTime]: KnownTrip) => ({
  key,
  serviceDate,
  startTime,
  delay,
  status,
  fixTime: fixTime ?? undefined,
});

/** What a followed trip remembers of the trip with its very key, while there is no other to choose. It is not stored. */
export interface TripMemo {
  /** That of the known trips when it was looked for. */
  tripsRevision: number;
  /** Null if there is no such trip. */
  tripStatus: TripStatus | null;
  tripDelay: number | null;
}

export const NOT_LOOKED_FOR = -1;

interface Wanted {
  partition: string;
  named: TripName;
  feedOrder: string[];
}

/** The trip that a vehicle names, by the words that stand now. */
export function findTrip(
  lines: Records<TripsOfLine>,
  trip: TripMemo & { key: string },
  wanted: Wanted,
): Pick<Trip, 'key' | 'delay' | 'status'> | undefined {
  if (trip.tripsRevision !== lines.revision) {
    const sameId = wordsOn(lines, wanted).filter(stands);
    const [only] = sameId;
    if (sameId.length > 1 || (only && only[1] !== trip.key)) return chosenAmong(sameId, wanted);
    trip.tripsRevision = lines.revision;
    trip.tripDelay = only?.[4] ?? null;
    trip.tripStatus = only?.[5] ?? null;
  }
  const { key, tripDelay: delay, tripStatus: status } = trip;
  return status === null ? undefined : { key, delay, status };
}

/** @param timeIn gives the time at which a feed's word is wanted, or null if the feed lends nothing */
export function findTripAt(lines: Records<TripsOfLine>, wanted: Wanted, timeIn: (feed: string) => number | null) {
  const held = wordsOn(lines, wanted).filter((word) => {
    const time = timeIn(word[0]);
    return time !== null && (word[7] ?? 0) <= time && time < (word[8] ?? Number.POSITIVE_INFINITY);
  });
  return chosenAmong(held, wanted);
}

const wordsOn = (lines: Records<TripsOfLine>, { partition, named }: Wanted): KnownTrip[] =>
  lines.get(recordKeyOf(partition))?.get(tripNameOf(named)) ?? [];

/** As the live views choose. */
function chosenAmong(sameId: KnownTrip[], { named, feedOrder }: Wanted) {
  const compare = byFeedOrder(feedOrder);
  return tripAmong(sameId.toSorted(([a], [b]) => compare(a, b)).map(spelledOut), named);
}
