import { at, range } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import type { Plan } from '@linepulse/timetable';
import type { PlannedPlace } from '../state.ts';
import { routeOf } from './route.ts';

/** Positions further apart than this have an outage between them, and nothing is interpolated across it. */
export const MAX_GAP_SECONDS = 3 * MINUTE;
/** A vehicle this close to a stop has just left it, or is about to reach it. */
export const CLOSE_SECONDS = 45;
/** Metres a second near a stop, for want of a planned running time. */
export const USUAL_SPEED = 8;

/** The times of one call that fall between two positions. */
export interface Crossing {
  call: number;
  arrival: number | null;
  departure: number | null;
}

/** The planned running time from the call before. Timetables in whole minutes give many stretches none. */
function runningSeconds(plan: Plan, call: number): number {
  const planned = at(plan.planned.arrivals, call) - at(plan.planned.departures, call - 1);
  if (planned > 0) return planned;
  const stopMetres = routeOf(plan)?.stopMetres;
  return stopMetres ? (at(stopMetres, call) - at(stopMetres, call - 1)) / USUAL_SPEED : MINUTE / 2;
}

/** The running time behind and ahead of a place between two stops; null if it is not known how far it has come. */
export function secondsAround(plan: Plan, { call, metres }: PlannedPlace): { behind: number; ahead: number } | null {
  const stopMetres = routeOf(plan)?.stopMetres;
  if (!stopMetres || metres === null) return null;
  const [from, to] = [at(stopMetres, call - 1), at(stopMetres, call)];
  const share = to > from ? (metres - from) / (to - from) : 0;
  const seconds = runningSeconds(plan, call);
  return { behind: share * seconds, ahead: (1 - share) * seconds };
}

/** The planned running time to each call touched on the way between two places, and from the last to the second place. */
export function legsBetween(plan: Plan, from: PlannedPlace, to: PlannedPlace, seconds: number) {
  const calls = range(to.call - from.call + Number(to.isAt)).map((offset) => from.call + offset);
  const guess = (call: number) => Math.min(runningSeconds(plan, call), seconds) / 2;
  const first = from.isAt ? 0 : (secondsAround(plan, from)?.ahead ?? guess(from.call));
  const last = to.isAt ? 0 : (secondsAround(plan, to)?.behind ?? guess(to.call));
  const legs = calls.map((call) => ({ call, running: call === from.call ? first : runningSeconds(plan, call) }));
  return { legs, running: legs.reduce((sum, leg) => sum + leg.running, last) };
}

/**
 * Times the stops between two places. The vehicle is taken to drive at the planned pace, or faster if it must have,
 * and to spend the time left over at the stops.
 */
export function crossingsBetween(plan: Plan, from: PlannedPlace, to: PlannedPlace, start: number, end: number) {
  const seconds = end - start;
  const { legs, running } = legsBetween(plan, from, to, seconds);
  const pace = running > seconds ? seconds / running : 1;
  const dwell = (seconds - pace * running) / legs.length;
  let time = start;
  return legs.map(({ call, running }): Crossing => {
    const arrival = time + pace * running;
    time = arrival + dwell;
    return {
      call,
      arrival: from.isAt && call === from.call ? null : Math.round(arrival),
      departure: to.isAt && call === to.call ? null : Math.round(time),
    };
  });
}
