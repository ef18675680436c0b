import type { Trip, TripStatus } from '@linepulse/model';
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

/** Gathers, in travel order, what a trip update says of the stops that are passed or nearly so. */
export class NearTermCalls {
  readonly calls: Call[] = [];
  private reachedBeyond = false;

  constructor(private readonly time: number) {}

  skip(stop: string | null, sequence: number | null): void {
    if (!this.reachedBeyond) this.calls.push({ stop, sequence, arrival: null, departure: null, skipped: true });
  }

  /** Whether a stop that is reached at this time belongs in the list. */
  admits(reachedAt: number | null): boolean {
    if (reachedAt === null) return false;
    const isNear = reachedAt <= this.time + NEAR_TERM_SECONDS;
    this.reachedBeyond ||= !isNear;
    return isNear;
  }
}

export type StrayStop = Pick<StopUpdate, 'stopId' | 'sequence'>;

/** What an update says of a trip, with or without a timetable. */
export interface Course {
  progress: Progress;
  calls: Call[];
  unmatchedStops: StrayStop[];
}
