import type { Vehicle } from '@linepulse/model';
import type { CallName, Progress } from '../state.ts';

/** A visit found from positions. `call` is its index in the plan, if there is one. */
export interface Found extends CallName {
  call: number | null;
  arrival: number | null;
  departure: number | null;
}

export interface NextTrip {
  station: string | null;
}

/** A way of following a trip's vehicle. Both methods update the progress. */
export interface Follower {
  move(progress: Progress, vehicle: Vehicle, time: number): Found[];
  /**
   * What is left to say when the vehicle is no longer heard on the trip.
   *
   * @param next set if at `time` it was heard on another trip
   */
  finish(progress: Progress, time: number, next: NextTrip | null): Found[];
  /** Whether another vehicle on the same trip is well ahead of the one that is followed. */
  isAhead(progress: Progress, other: Vehicle, time: number): boolean;
}

export function believe(progress: Progress, place: Progress['place'], time: number): void {
  progress.place = place;
  progress.placedAt = time;
  progress.isDoubted = false;
}

/** Puts a trip somewhere with no knowledge of how it got there. */
export function putDown(progress: Progress, place: Progress['place'], time: number): void {
  believe(progress, place, time);
  progress.enteredAt = time;
  progress.arrival = null;
}
