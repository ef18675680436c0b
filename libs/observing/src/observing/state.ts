import { AS_IS, fields, listOf, optional, Records, SharedRecords } from '@linepulse/base';
import { type Call, packingOf, TRIP_INSTANCE, type TripInstance } from '@linepulse/model';
import type { ObservedTrip, StopVisit } from '../visit.ts';

/** Names a call of a trip. `noticedAt` is set where the stop and sequence may recur. */
export interface CallName {
  stop: string | null;
  sequence: number | null;
  noticedAt: number | null;
}

/** What one feed has said of a call so far, as an arrival and a departure may come apart. */
export interface NotedCall
  extends CallName,
    Pick<StopVisit, 'source' | 'skipped'>,
    Pick<Call, 'plannedArrival' | 'plannedDeparture'> {
  arrival: number | null;
  departure: number | null;
  saidAt: number;
}

/** A trip instance as one feed tells of it. */
export interface FeedTrip extends Pick<ObservedTrip, 'serviceDate' | 'status' | 'firstSeen' | 'lastSeen'> {
  feed: string;
  trip: TripInstance;
  statusAt: number | null;
  /** Whether the feed's trip updates hold it now. */
  isListed: boolean;
  calls: NotedCall[];
}

const NOTED_CALL = fields<NotedCall>({
  stop: AS_IS,
  sequence: AS_IS,
  noticedAt: AS_IS,
  source: AS_IS,
  skipped: AS_IS,
  saidAt: AS_IS,
  arrival: AS_IS,
  departure: AS_IS,
  plannedArrival: optional(),
  plannedDeparture: optional(),
});

const FEED_TRIP = fields<FeedTrip>({
  serviceDate: AS_IS,
  status: AS_IS,
  statusAt: AS_IS,
  firstSeen: AS_IS,
  lastSeen: AS_IS,
  feed: AS_IS,
  trip: packingOf(TRIP_INSTANCE),
  isListed: AS_IS,
  calls: listOf(NOTED_CALL),
});

/**
 * Every record but the clocks belongs to one feed and one partition, so that shards and feeds never affect each other.
 * The tables are stored under these names.
 */
export const newObserverState = () => ({
  runs: new SharedRecords<FeedTrip>(({ feed }) => [feed], FEED_TRIP),
  /** The time of each feed's last snapshot. */
  feedClocks: new Records<number>(),
});
export type ObserverState = ReturnType<typeof newObserverState>;
