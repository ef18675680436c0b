import { Records, SharedRecords } from '@linepulse/base';
import type { TripInstance } from '@linepulse/model';
import type { ObservedTrip, StopVisit } from '../visit.ts';
import { RUN, TRACK } from './packings.ts';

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
export interface Run extends Pick<ObservedTrip, 'serviceDate' | 'status' | 'firstSeen' | 'lastSeen'> {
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
export interface Track {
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

/** Every record but the clocks belongs to one feed and one partition, so that shards and feeds never affect each other. */
export const newObserverState = () => ({
  runs: new SharedRecords<Run>(({ feed }) => [feed], RUN),
  /** Under the key of their run. */
  tracks: new Records(TRACK),
  /** The key of the run that each vehicle last led. */
  lastRuns: new Records<string>(),
  /** The time of each feed's last snapshot. */
  feedClocks: new Records<number>(),
});
export type ObserverState = ReturnType<typeof newObserverState>;
