import type { Trip, TripStatus, TripUpdate } from '@linepulse/model';
import { type Call, NEAR_TERM_SECONDS } from '@linepulse/model';
import type { StopUpdate } from '../decode/messages.ts';

/** How far a trip has come. */
export type Progress = Pick<Trip, 'status' | 'stop' | 'station' | 'delay' | 'predictedTime'>;

export const withoutStop = (status: TripStatus): Progress => ({
  status,
  stop: null,
  station: null,
  delay: null,
  predictedTime: null,
});

/** Without a vehicle, a time this uncertain is the timetable's, repeated. */
const UNCERTAINTY_OF_TIMETABLE_SECONDS = 300;

/** Gathers, in travel order, what a trip update says of the stops that are passed or nearly so. */
export class NearTermCalls {
  readonly calls: Call[] = [];
  private reachedBeyond = false;

  constructor(
    private readonly time: number,
    private readonly hasVehicle: boolean,
  ) {}

  skip(stop: string | null, sequence: number | null): void {
    if (!this.reachedBeyond) this.calls.push({ stop, sequence, arrival: null, departure: null, skipped: true });
  }

  /** Whether a stop that is reached at this time belongs in the list. */
  admits(reachedAt: number | null, { uncertainty }: StopUpdate): boolean {
    if (reachedAt === null) return false;
    const isNear = reachedAt <= this.time + NEAR_TERM_SECONDS;
    this.reachedBeyond ||= !isNear;
    return isNear && (this.hasVehicle || uncertainty < UNCERTAINTY_OF_TIMETABLE_SECONDS);
  }
}

export type StrayStop = Pick<StopUpdate, 'stopId' | 'sequence'>;

/** What an update says of a trip, with or without a timetable. */
export interface Course extends Pick<TripUpdate, 'samples' | 'sampledStops'> {
  progress: Progress;
  calls: Call[];
  /** Whether it has calls, no vehicle, and no time but the planned ones. */
  repeatsPlan: boolean;
  unmatchedStops: StrayStop[];
}

/** What is expected at one call of a trip. A time that is not planned or not predicted is null. */
export interface ExpectedCall {
  /** The timetable's where the trip matched, else the feed's. */
  stop: string | null;
  assignedStop: string | null;
  sequence: number | null;
  plannedArrival: number | null;
  plannedDeparture: number | null;
  arrival: number | null;
  departure: number | null;
  /** At the departure, or at the last stop at the arrival. */
  delay: number | null;
  isSkipped: boolean;
}
