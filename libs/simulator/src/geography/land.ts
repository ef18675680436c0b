// The town plan is a square grid of streets on half an oval, with a straight shore and a straight river.
// Bending that plan round a bay gives the ground its curves, and keeps everything on it connected.
import { type Random, range } from '@linepulse/base';
import { between } from '../chance.ts';
import { clip, type Point } from './plane.ts';

export const CENTRE: Point = [-2, 3];
export const RIVER_X = 2.5;
export const SHORE_Y = -0.6;
export const ISLANDS: readonly { centre: Point; radius: number }[] = [
  { centre: [-5, -4.8], radius: 1.4 },
  { centre: [5, -5.6], radius: 2 },
];

const BLOCK_WIDTH_METRES = 340;
const BLOCK_DEPTH_METRES = 420;
const HALF_WIDTH = 21;
const DEPTH = 16;
const WIDEST_Y = 3;
const BAY_RADIUS = 44;

export interface Land {
  /** How many times wider it is than the smallest city. */
  spread: number;
  /** Two convex rings on the plan, one on each side of the river. */
  banks: Point[][];
  hasStreets(point: Point): boolean;
  /** 0 in the middle of the mainland, 1 at its inland edge. */
  remoteness(point: Point): number;
  randomCrossing(random: Random): Point;
  toGround(point: Point): Point;
}

/** A smooth, seeded field of about −1 to 1, with hills about `wavelength` apart. */
export function ripples(random: Random, wavelength: number): (point: Point) => number {
  const waves = range(4).map((index) => {
    const heading = ((index + random()) * Math.PI) / 4;
    const frequency = (2 * Math.PI) / (wavelength * between(random, 0.6, 1.5));
    return { kx: frequency * Math.cos(heading), ky: frequency * Math.sin(heading), phase: random() * 2 * Math.PI };
  });
  return ([x, y]) => waves.reduce((sum, { kx, ky, phase }) => sum + Math.sin(kx * x + ky * y + phase), 0) / 2.5;
}

function bending(random: Random, bayRadius: number): Land['toGround'] {
  const [driftEast, driftNorth] = [ripples(random, 17), ripples(random, 17)];
  return (point) => {
    const [x, y] = point;
    const meander = 0.9 * Math.sin(y / 1.7) * Math.exp(-(((x - RIVER_X) / 3) ** 2));
    const angle = (x + meander + 0.7 * driftEast(point)) / bayRadius + 0.12;
    const radius = bayRadius + y + 0.7 * driftNorth(point);
    return [radius * Math.sin(angle) * BLOCK_WIDTH_METRES, (radius * Math.cos(angle) - bayRadius) * BLOCK_DEPTH_METRES];
  };
}

export function createLand(random: Random, spread: number): Land {
  const [halfWidth, depth] = [HALF_WIDTH * spread, DEPTH * spread];
  const oval = range(48).map((step): Point => {
    const angle = (step * Math.PI) / 24;
    return [halfWidth * Math.cos(angle), WIDEST_Y + depth * Math.sin(angle)];
  });
  const mainland = clip(oval, ([, y]) => y - SHORE_Y);
  const riverHalfWidth = (y: number) => 0.3 - (0.2 * y) / depth;
  const remoteness = ([x, y]: Point) => Math.hypot(x / halfWidth, (y - WIDEST_Y) / depth);
  const hasStreets = (point: Point) => point[1] >= 0 && remoteness(point) < 0.97;
  const randomCrossing = (random: Random): Point => {
    const point: Point = [
      Math.round(between(random, -halfWidth, halfWidth)),
      Math.floor(random() * (depth + WIDEST_Y)),
    ];
    return hasStreets(point) ? point : randomCrossing(random);
  };
  return {
    spread,
    banks: [-1, 1].map((side) => clip(mainland, ([x, y]) => side * (x - RIVER_X) - riverHalfWidth(y))),
    hasStreets,
    remoteness,
    randomCrossing,
    toGround: bending(random, BAY_RADIUS * spread),
  };
}
