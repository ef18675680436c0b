import type { Trip } from '@linepulse/model';
import type { RunCall } from './run.ts';

export interface ExpectedTimes {
  arrival: number;
  departure: number;
}

/** The same delay at every call ahead. A vehicle that is early at its origin waits for its time. */
export function carryForward({ delay, status }: Trip, ahead: readonly RunCall[]): ExpectedTimes[] {
  const carried = status === 'upcoming' ? Math.max(delay ?? 0, 0) : (delay ?? 0);
  return ahead.map(({ plannedArrival, plannedDeparture }) => ({
    arrival: (plannedArrival ?? 0) + carried,
    departure: (plannedDeparture ?? 0) + carried,
  }));
}

/** Our own forecast for a trip whose delay comes from positions: the times of its calls ahead, the next one first. */
export function forecast(trip: Trip, ahead: readonly RunCall[]): ExpectedTimes[] {
  return carryForward(trip, ahead);
}
