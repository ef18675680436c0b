import { AS_IS, fields, listOf, Records, SharedRecords } from '@linepulse/base';
import { packingOf, TRIP_INSTANCE, type TripInstance } from '@linepulse/model';
import type { ObservedTrip, StopVisit } from '../visit.ts';

/** Names a call of a trip. `noticedAt` is set where the stop and sequence may recur. */
export interface CallName {
  stop: string | null;
  sequence: number | null;
  noticedAt: number | null;
}

/** What one feed has said of a call so far, as an arrival and a departure may come apart. */
export interface NotedCall extends CallName, Pick<StopVisit, 'source' | 'skipped'> {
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

/** On a trip whose stops are known: at the call with this index, or on the way to it. */
export interface PlannedPlace {
  timetableId: string;
  call: number;
  isAt: boolean;
  /** Along the route; null if the position has no usable coordinates. */
  metres: number | null;
}

/** On any other trip: at the stop that the vehicle names, or on the way to it. */
export interface NamedPlace extends CallName {
  isAt: boolean;
  lat: number | null;
  lon: number | null;
}

/** How far a trip's vehicle has come. It changes with every position taken, so it is small and lies apart. */
export interface Progress {
  vehicle: string;
  /** The time of the vehicle's last position that was looked at, and the stop and status that it gave. */
  heardAt: number;
  said: string;
  /** The last place believed, and its time. */
  place: PlannedPlace | NamedPlace | null;
  placedAt: number;
  /** When it came to the stop, or the stretch between two, where it is. */
  enteredAt: number;
  /** At the stop where it stands, if that was seen. */
  arrival: number | null;
  /** Whether the last position did not fit the place. */
  isDoubted: boolean;
  /** `gone`: the vehicle has left the feed. `silent`: what it left open is written. `done`: it reached the end. */
  phase: 'moving' | 'gone' | 'silent' | 'done';
  /** When this lap began, where the laps of a frequency trip have one name. */
  lap: number | null;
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

const PROGRESS = fields<Progress>({
  vehicle: AS_IS,
  heardAt: AS_IS,
  said: AS_IS,
  place: AS_IS,
  placedAt: AS_IS,
  enteredAt: AS_IS,
  arrival: AS_IS,
  isDoubted: AS_IS,
  phase: AS_IS,
  lap: AS_IS,
});

/**
 * Every record but the clocks belongs to one feed and one partition, so that shards and feeds never affect each other.
 * The tables are stored under these names.
 */
export const newObserverState = () => ({
  runs: new SharedRecords<FeedTrip>(({ feed }) => [feed], FEED_TRIP),
  /** How far each trip has come, under its key. */
  tracks: new Records(PROGRESS),
  /** The key of the trip that each vehicle last led. */
  lastRuns: new Records<string>(),
  /** The time of each feed's last snapshot. */
  feedClocks: new Records<number>(),
});
export type ObserverState = ReturnType<typeof newObserverState>;
