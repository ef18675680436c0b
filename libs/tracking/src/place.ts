import { at } from '@linepulse/base';
import { lastCallOf, type Plan, secondsAt } from '@linepulse/timetable';
import { BAY_METRES, type Route } from './geometry/route.ts';
import type { TripPlace } from './results.ts';
import type { Course, Run } from './state.ts';

/** Within this distance a vehicle is at a stop on the way. */
const STOP_METRES = 20;

export interface Spot {
  /** The call where a vehicle stands, or else the one ahead. */
  call: number;
  isAt: boolean;
}

/** @param zone how far short of a stop, and past it, a vehicle is still at it */
export function spotAt(route: Route, metres: number, zone = { short: STOP_METRES, past: STOP_METRES }): Spot {
  const behind = route.callBehind(metres);
  const past = metres - route.metresOf(behind);
  const short = route.metresOf(behind + 1) - metres;
  if (past <= short) return past <= zone.past ? { call: behind, isAt: true } : { call: behind + 1, isAt: false };
  return { call: behind + 1, isAt: short <= (behind + 1 === route.lastCall ? BAY_METRES : zone.short) };
}

/** Against the planned wait at a call. Nobody is early at the origin. */
export function delayAtCall({ dayStart, planned }: Plan, call: number, time: number): number | null {
  if (dayStart === null) return null;
  const sinceArrival = time - dayStart - secondsAt(planned.arrivals, call);
  if (call === planned.arrivals.length - 1 || (call > 0 && sinceArrival < 0)) return sinceArrival;
  return Math.max(0, time - dayStart - secondsAt(planned.departures, call));
}

/** A time less the planned time at a place on the route. */
export function delayAt({ plan, route }: Course, metres: number, time: number): number | null {
  const { call, isAt } = spotAt(route, metres);
  if (isAt || plan.dayStart === null) return delayAtCall(plan, call, time);
  const share = (metres - route.metresOf(call - 1)) / (route.metresOf(call) - route.metresOf(call - 1));
  const leaves = secondsAt(plan.planned.departures, call - 1);
  return Math.round(time - plan.dayStart - leaves - share * (secondsAt(plan.planned.arrivals, call) - leaves));
}

export function placeOn(
  plan: Plan,
  { trip, isInferred }: Pick<Run, 'trip' | 'isInferred'>,
  { call, isAt }: Spot,
  { vehicleId, time, metres, delay }: Pick<TripPlace, 'vehicleId' | 'time' | 'metres' | 'delay'>,
): TripPlace {
  const { id: stop, station } = at(plan.planned.pattern.stops, call);
  return {
    trip,
    isInferred,
    vehicleId,
    time,
    nextCall: call,
    stop,
    station,
    isAtStop: isAt,
    metres,
    isWaiting: call === 0,
    isFinished: isAt && call === lastCallOf(plan),
    delay,
    plannedStart: plan.dayStart === null ? null : plan.dayStart + secondsAt(plan.planned.departures, 0),
  };
}
