import { at } from '@linepulse/base';
import type { Vehicle } from '@linepulse/model';
import { findCall, lastCallOf, misfitInTime, type Plan } from '@linepulse/timetable';
import type { PlannedPlace } from '../state.ts';
import { type Foot, segmentAt } from './polyline.ts';
import { type Route, routeOf } from './route.ts';

/** Within this distance a vehicle is at a stop. A terminus has bays, so it is larger. */
const ZONE_METRES = { first: 60, between: 25, last: 40 };
/** How far GPS noise may put a vehicle behind, or ahead of, where it can be. */
const NOISE_METRES = 60;
const TOP_SPEED = { rail: 90, other: 40 };
// Where a route passes a point twice, these weigh a metre along it against a metre off it.
const WEIGHT = { ahead: 0.05, behind: 0.3, fromTimetable: 0.003 };

/** Where the vehicle was last believed to be, and how long ago. */
export interface Before {
  place: PlannedPlace;
  seconds: number;
}

function isInZone({ stopMetres }: Route, call: number, metres: number): boolean {
  const here = at(stopMetres, call);
  const neighbour = stopMetres[metres > here ? call + 1 : call - 1];
  const zone = call === 0 ? 'first' : call === stopMetres.length - 1 ? 'last' : 'between';
  if (neighbour === undefined) return true;
  return Math.abs(metres - here) <= Math.min(ZONE_METRES[zone], Math.abs(neighbour - here) / 3);
}

function metresOf(route: Route, { lon, lat }: Vehicle, [from, to]: [number, number], cost: (foot: Foot) => number) {
  const foot = lon === null || lat === null ? null : route.line.bestFoot(route.toPoint(lon, lat), from, to, cost);
  return foot && route.isOnRoute(foot) ? Math.round(foot.metres) : null;
}

function placeByStatus(plan: Plan, vehicle: Vehicle, time: number, before: Before | null): PlannedPlace | null {
  const last = before?.place;
  const misfit = last
    ? (call: number) => Math.abs(call - last.call - (last.isAt && vehicle.stopStatus !== 'stopped' ? 0.5 : 0))
    : misfitInTime(plan, plan.dayStart, time);
  const call = findCall(plan, { stop: vehicle.stop, sequence: vehicle.stopSequence }, misfit);
  if (call === null) return null;
  const timetableId = plan.timetable.id;
  const route = routeOf(plan);
  const standingAt = (call: number) => ({ timetableId, call, isAt: true, metres: route?.stopMetres[call] ?? null });
  if (call === 0 || vehicle.stopStatus === 'stopped') return standingAt(call);
  if (!route) return { timetableId, call, isAt: false, metres: null };

  const [from, to] = [at(route.stopMetres, call - 1), at(route.stopMetres, call)];
  const metres = metresOf(route, vehicle, [from, to + NOISE_METRES], ({ offMetres }) => offMetres);
  // Many feeds say "in transit to the second stop" all through a layover, and never "stopped" at the last.
  if (metres !== null && call === 1 && !last?.call && isInZone(route, 0, metres)) return { ...standingAt(0), metres };
  if (metres !== null && call === lastCallOf(plan) && isInZone(route, call, metres)) return standingAt(call);
  return { timetableId, call, isAt: false, metres: metres === null ? null : Math.min(to, Math.max(from, metres)) };
}

function placeByCoordinates(plan: Plan, route: Route, vehicle: Vehicle, time: number, before: Before | null) {
  const { stopMetres } = route;
  let metres: number | null;
  if (before) {
    const { place, seconds } = before;
    const known = place.metres ?? at(stopMetres, Math.max(0, place.call - 1));
    const isRail = plan.timetable.lines.get(plan.planned.line)?.mode === 'rail';
    const reach = (place.metres ?? at(stopMetres, place.call)) + seconds * TOP_SPEED[isRail ? 'rail' : 'other'];
    const cost = (foot: Foot) =>
      foot.offMetres + Math.max(WEIGHT.ahead * (foot.metres - known), WEIGHT.behind * (known - foot.metres));
    metres = metresOf(route, vehicle, [known - 2 * NOISE_METRES, reach + NOISE_METRES], cost);
    if (metres === null || metres < known - NOISE_METRES) return null;
    metres = Math.max(metres, known);
  } else {
    const due = plan.dayStart === null ? 0 : segmentAt(Array.from(plan.planned.departures), time - plan.dayStart);
    const cost = (foot: Foot) => foot.offMetres + WEIGHT.fromTimetable * Math.abs(foot.metres - at(stopMetres, due));
    metres = metresOf(route, vehicle, [0, Number.POSITIVE_INFINITY], cost);
    if (metres === null) return null;
  }
  const behind = segmentAt(stopMetres, metres);
  const standing = [behind, behind + 1].find((call) => isInZone(route, call, metres));
  return { timetableId: plan.timetable.id, call: standing ?? behind + 1, isAt: standing !== undefined, metres };
}

/** Where on its trip a position puts a vehicle: by its stop status, else by its coordinates. Null if nowhere near. */
export function locate(plan: Plan, vehicle: Vehicle, time: number, before: Before | null): PlannedPlace | null {
  const route = vehicle.lat === null ? null : routeOf(plan);
  // Without a status, feeds differ on whether the stop named is the next or the last.
  const stated = vehicle.stopStatus !== null || !route ? placeByStatus(plan, vehicle, time, before) : null;
  return stated ?? (route && placeByCoordinates(plan, route, vehicle, time, before));
}
