import { at, type Random, range } from '@linepulse/base';
import { between, leastBy } from '../chance.ts';
import { distance, type Point, towards } from '../geography/plane.ts';
import { chanceOf } from '../mess.ts';
import { along, bearingOf } from '../network/shape.ts';
import type { Conditions, Run } from './run.ts';

const YARD_SPEED = 4;
const MIN_BREAK_SECONDS = 150;
/** How far along its route a vehicle would have come by the time that it is furthest from it. */
const TURN_OFF_METRES = 200;
/** A detour keeps to the route this far after the stop before it, and before the stop after it. */
const ON_ROUTE_METRES = 60;
const SIDES = range(8).map((eighth) => (eighth * Math.PI) / 4);

const moved = ([x, y]: Point, metres: number, angle: number): Point => [
  x + metres * Math.sin(angle),
  y + metres * Math.cos(angle),
];

/** A point so far away, in any direction. */
export const awayFrom = (point: Point, metres: number, random: Random): Point =>
  moved(point, metres, between(random, 0, 2 * Math.PI));

/** The indexes of the stops served before and after a detour, which misses one to three. */
export function detourOf({ seed, mess, pattern }: Conditions): { leaves: number; rejoins: number } | null {
  if (!mess.includes('detour') && !mess.includes('modified')) return null;
  const random = chanceOf(seed, 'detour');
  const links = Math.floor(between(random, 2, 5));
  const leaves = Math.floor(between(random, 1, pattern.stops.length - links - 1));
  return { leaves, rejoins: leaves + links };
}

/** How far past its first stop a vehicle has crept. It does so in two moves, and leaves for good only later. */
export function creptMetres({ seed, mess, signOn, start }: Run, time: number): number {
  if (!mess.includes('creeps')) return 0;
  const random = chanceOf(seed, 'creeps');
  const move = (from: number, to: number) => {
    const movesAt = signOn + between(random, from, to) * (start - signOn);
    return between(random, 8, 22) * Math.min(1, Math.max(0, (time - movesAt) / 6));
  };
  return move(0.1, 0.4) + move(0.5, 0.75);
}

export const hasTimeToWaitAway = (signOn: number, start: number): boolean => start - signOn >= MIN_BREAK_SECONDS;

/** The vehicle drives to the terminus's bay, and is back at the stop shortly before it leaves. */
function placeOnBreak({ seed, pattern, signOn, start }: Run, time: number): Point {
  const { point, id } = at(pattern.stops, 0).platform;
  const terminus = chanceOf(Number(id), 'waitsAway');
  const bay = awayFrom(point, between(terminus, 60, 180), terminus);
  const backAt = start - between(chanceOf(seed, 'waitsAway'), 10, 50);
  const metres = YARD_SPEED * Math.max(0, Math.min(time - signOn, backAt - time));
  return towards(point, bay, Math.min(1, metres / distance(point, bay)));
}

/** A detour runs beside the route, on the side that keeps it furthest from the stops that it misses. */
function placeOnDetour(run: Run, travelled: number): Point | null {
  const detour = detourOf(run);
  if (!detour) return null;
  const { stops, shape } = run.pattern;
  const from = at(stops, detour.leaves).metres + ON_ROUTE_METRES;
  const to = at(stops, detour.rejoins).metres - ON_ROUTE_METRES;
  if (travelled <= from || travelled >= to) return null;
  const width = between(chanceOf(run.seed, 'modified'), 200, 350);
  const beside = (metres: number, angle: number) =>
    moved(
      along(shape, metres).point,
      width * Math.min(1, Math.min(metres - from, to - metres) / TURN_OFF_METRES),
      angle,
    );
  const missed = stops.slice(detour.leaves + 1, detour.rejoins).map(({ platform }) => platform.point);
  const clearance = (angle: number) => {
    const way = range(30).map((step) => beside(from + ((to - from) * step) / 30, angle));
    return Math.min(...way.flatMap((point) => missed.map((stop) => distance(point, stop))));
  };
  return beside(
    travelled,
    leastBy(SIDES, (angle) => -clearance(angle)),
  );
}

/** Where a vehicle is and which way it faces, on its route or off it. */
export function placeOf(run: Run, { metres, speed }: { metres: number; speed: number }, time: number) {
  const onRoute = { ...along(run.pattern.shape, metres), speed };
  if (time < run.start && run.mess.includes('waitsAway')) {
    const [point, next] = [placeOnBreak(run, time), placeOnBreak(run, time + 1)];
    const step = distance(point, next);
    return { point, bearing: step > 0 ? bearingOf(point, next) : onRoute.bearing, speed: step };
  }
  const point = placeOnDetour(run, metres);
  if (!point) return onRoute;
  return {
    point,
    bearing: bearingOf(point, placeOnDetour(run, metres + 1) ?? along(run.pattern.shape, metres + 1).point),
    speed,
  };
}
