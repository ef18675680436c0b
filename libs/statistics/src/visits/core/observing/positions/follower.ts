import type { Vehicle } from '@linepulse/model';
import type { CallName, Track } from '../state.ts';

/** A visit found from positions. `call` is its index in the plan, if there is one. */
export interface Found extends CallName {
  call: number | null;
  arrival: number | null;
  departure: number | null;
}

export interface NextTrip {
  station: string | null;
}

/** A way of following a trip's vehicle. Both methods update the track. */
export interface Follower {
  move(track: Track, vehicle: Vehicle, time: number): Found[];
  /**
   * What is left to say when the vehicle is no longer heard on the trip.
   *
   * @param next set if at `time` it was heard on another trip
   */
  finish(track: Track, time: number, next: NextTrip | null): Found[];
  /** Whether another vehicle on the same trip is well ahead of the track. */
  isAhead(track: Track, other: Vehicle, time: number): boolean;
}

export function believe(track: Track, place: Track['place'], time: number): void {
  track.place = place;
  track.placedAt = time;
  track.isDoubted = false;
}

/** Puts a track somewhere with no knowledge of how it got there. */
export function putDown(track: Track, place: Track['place'], time: number): void {
  believe(track, place, time);
  track.enteredAt = time;
  track.arrival = null;
}
