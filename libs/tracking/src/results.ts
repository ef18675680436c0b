import type { TripInstance } from '@linepulse/model';

/** When a vehicle reached or left a stop. All are whole seconds. */
export interface Crossing {
  time: number;
  /** The times of the two fixes between which it lay. */
  after: number;
  by: number;
  /** How many seconds `time` could be off. */
  precision: number;
}

/** A call that a vehicle made. It has an arrival, a departure or both. A later word on it replaces an earlier. */
export interface MadeCall {
  /** Its index in the trip's plan; null where no timetable lists the trip's stops. */
  call: number | null;
  stop: string | null;
  sequence: number | null;
  /** Tells apart calls whose stop and sequence recur under one trip's name, as on the laps of a frequency trip. */
  noticedAt: number | null;
  arrival: Crossing | null;
  departure: Crossing | null;
}

/** Calls of one trip, in travel order. It need not be the trip that the vehicle names by now. */
export interface TrackedPassage {
  trip: TripInstance;
  /** Whether the vehicle named only its route. */
  isInferred: boolean;
  vehicleId: string;
  /** The time of the vehicle's newest fix when they were settled. */
  saidAt: number;
  calls: MadeCall[];
}

/** Where a vehicle most likely is, on a trip whose stops a timetable lists. */
export interface TripPlace {
  trip: TripInstance;
  isInferred: boolean;
  vehicleId: string;
  /** The time of the fix. */
  time: number;
  /** The index in the plan of the call where it stands, or else of the one ahead. */
  nextCall: number;
  stop: string;
  station: string;
  isAtStop: boolean;
  /** Along the trip's route; null without coordinates. */
  metres: number | null;
  /** It has not left its origin. */
  isWaiting: boolean;
  /** It has reached its last stop. */
  isFinished: boolean;
  /**
   * The time of the fix less the planned time at that place. While it waits, that is 0 until the planned departure.
   * Null on a trip that keeps a headway.
   */
  delay: number | null;
  /** The trip's planned first departure; null on a trip that keeps a headway. */
  plannedStart: number | null;
}
