import { AS_IS, fields, listOf, Records } from '@linepulse/base';
import { type PredictionSource, packingOf, TRIP_INSTANCE, type TripInstance } from '@linepulse/model';
import { newWatchState, type Stretch } from '@linepulse/observing';
import type { Word } from './truth.ts';

/** What one source has said of a trip. */
export interface Said {
  feed: string;
  source: PredictionSource;
  trip: TripInstance;
  /** Every minute's samples, as `log.ts` writes them. */
  log: string;
  /** The names of the calls that the log numbers, where no timetable does. */
  stops: string;
  isCancelled: boolean;
  /** The sequences of the calls that it announced as skipped. */
  skipped: number[];
}

/** A trip that is not yet over, under whichever names its feeds give it. */
export interface OpenTrip extends Pick<TripInstance, 'key' | 'serviceDate' | 'startTime'> {
  openedAt: number;
  /** It is scored once the network's feeds have passed this. */
  dueAt: number;
  said: Said[];
  words: Word[];
}

export interface FeedClock {
  feed: string;
  time: number;
  hasEnded: boolean;
  /** As far back as an open trip can reach. */
  watched: Stretch[];
}

const SAID = fields<Said>({
  feed: AS_IS,
  source: AS_IS,
  trip: packingOf(TRIP_INSTANCE),
  log: AS_IS,
  stops: AS_IS,
  isCancelled: AS_IS,
  skipped: AS_IS,
});

const OPEN_TRIP = fields<OpenTrip>({
  key: AS_IS,
  serviceDate: AS_IS,
  startTime: AS_IS,
  openedAt: AS_IS,
  dueAt: AS_IS,
  said: listOf(SAID),
  words: AS_IS,
});

/** The tables are stored under these names. All but the first are the same in every shard. */
export const newAccuracyState = () => ({
  /** By the name that joins feeds. A frequency trip has several runs under one. */
  openTrips: new Records<OpenTrip[]>(listOf(OPEN_TRIP)),
  accuracyFeeds: new Records<FeedClock>(),
  accuracyBeats: newWatchState().lastBeats,
  /** One record: the time up to which trips have been scored. */
  accuracySweep: new Records<number>(),
});
export type AccuracyState = ReturnType<typeof newAccuracyState>;
