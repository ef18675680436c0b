import { at } from '@linepulse/base';
import type { Trip } from '@linepulse/model';
import type { Plan } from '@linepulse/timetable';
import { expectedAt, packForecast, tripAfter, unpackForecast } from '@linepulse/tracking';
import type { RunCall } from './run.ts';

export interface ExpectedTimes {
  arrival: number;
  departure: number;
}

/** The same delay at every call ahead. A vehicle that is early at its origin waits for its time. */
function carryForward({ delay, status }: Trip, ahead: readonly RunCall[]): ExpectedTimes[] {
  const carried = status === 'upcoming' ? Math.max(delay ?? 0, 0) : (delay ?? 0);
  return ahead.map(({ plannedArrival, plannedDeparture }) => ({
    arrival: (plannedArrival ?? 0) + carried,
    departure: (plannedDeparture ?? 0) + carried,
  }));
}

/** The times of a trip's calls ahead, the next one first: by our own forecast if it has one, and else by its delay. */
export function forecast(trip: Trip, ahead: readonly RunCall[], plan: Plan): ExpectedTimes[] {
  if (trip.forecast === undefined) return carryForward(trip, ahead);
  const { own } = unpackForecast(trip.forecast);
  return ahead.map(({ call }) => expectedAt(plan, own, Math.max(call ?? 0, own.firstCall)));
}

/** The trip that a vehicle will run after its layover, if our forecast reaches that far. */
export function tripAnticipated(trip: Trip, plan: Plan | null): Trip | null {
  const { next } = trip.forecast === undefined ? {} : unpackForecast(trip.forecast);
  const planned = next && plan?.timetable.trip(next.tripId);
  if (!next || !planned) return null;
  const { id: stop, station } = at(planned.pattern.stops, 0);
  const progress = { status: 'upcoming', stop, station, delay: at(next.delays, 1), predictedTime: null } as const;
  return { ...tripAfter(trip, planned), ...progress, fixTime: trip.fixTime, forecast: packForecast({ own: next }) };
}
