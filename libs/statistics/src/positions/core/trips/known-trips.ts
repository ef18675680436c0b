import { type Records, snug } from '@linepulse/base';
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
type KnownTrip = [feed: string, key: string, date: Text, start: Text, delay: number | null, status: TripStatus];

/** The live trips of one line, from every feed, by trip id. One record for each trip would cost far more writes. */
export type TripsOfLine = Map<string, KnownTrip[]>;

const recordKeyOf = (partition: string): string => shardRecordKey(partition, '');

export function noteTrips(lines: Records<TripsOfLine>, feed: string, { departed, changes }: Batch): void {
  const touched = new Map<string, TripsOfLine>();
  const note = (trip: Trip, isThere: boolean) => {
    const partition = partitionOf(trip);
    const trips = touched.get(partition) ?? lines.get(recordKeyOf(partition)) ?? new Map<string, KnownTrip[]>();
    const name = tripNameOf(trip);
    const isSame = (known: KnownTrip) => known[0] === feed && known[1] === trip.key;
    touched.set(partition, trips);
    const known = isThere && trips.get(name)?.find(isSame);
    if (known && known[3] === trip.startTime) {
      known[4] = trip.delay;
      known[5] = trip.status;
      return;
    }
    const instances = trips.get(name)?.filter((other) => !isSame(other)) ?? [];
    if (isThere) instances.push([feed, trip.key, trip.serviceDate, trip.startTime, trip.delay, trip.status]);
    if (instances.length > 0) trips.set(name, snug(instances));
    else trips.delete(name);
  };
  for (const trip of departed) note(trip, false);
  for (const { entity, kind, value } of changes) {
    if (entity === 'trip' && kind !== 'heartbeat') note(value, isLive(kind));
  }
  for (const [partition, trips] of touched) {
    if (trips.size > 0) lines.set(recordKeyOf(partition), trips);
    else lines.delete(recordKeyOf(partition));
  }
}

const spelledOut = ([, key, serviceDate, startTime, delay, status]: KnownTrip) => ({
  key,
  serviceDate,
  startTime,
  delay,
  status,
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

/** The trip that a vehicle names, chosen as the live views choose it. */
export function findTrip(
  lines: Records<TripsOfLine>,
  trip: TripMemo & { key: string },
  { partition, named, feedOrder }: { partition: string; named: TripInstance; feedOrder: string[] },
): Pick<Trip, 'key' | 'delay' | 'status'> | undefined {
  if (trip.tripsRevision !== lines.revision) {
    const sameId = lines.get(recordKeyOf(partition))?.get(tripNameOf(named)) ?? [];
    const [only] = sameId;
    if (sameId.length > 1 || (only && only[1] !== trip.key)) return chosenAmong(sameId, named, feedOrder);
    trip.tripsRevision = lines.revision;
    trip.tripDelay = only?.[4] ?? null;
    trip.tripStatus = only?.[5] ?? null;
  }
  const { key, tripDelay: delay, tripStatus: status } = trip;
  return status === null ? undefined : { key, delay, status };
}

function chosenAmong(sameId: KnownTrip[], named: TripInstance, feedOrder: string[]) {
  const compare = byFeedOrder(feedOrder);
  return tripAmong(sameId.toSorted(([a], [b]) => compare(a, b)).map(spelledOut), named);
}
