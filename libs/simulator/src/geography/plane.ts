import { at, range } from '@linepulse/base';

/** East, then north: in blocks on the town plan, in metres on the ground. */
export type Point = readonly [x: number, y: number];

export const distance = ([ax, ay]: Point, [bx, by]: Point): number => Math.sqrt((bx - ax) ** 2 + (by - ay) ** 2);

export const towards = ([ax, ay]: Point, [bx, by]: Point, share: number): Point => [
  ax + (bx - ax) * share,
  ay + (by - ay) * share,
];

/** Cuts a segment into equal pieces, and gives the start of each. */
export const subdivide = (from: Point, to: Point, pieces: number): Point[] =>
  range(pieces).map((piece) => towards(from, to, piece / pieces));

export const edgesOf = (ring: readonly Point[]): [Point, Point][] =>
  ring.map((point, index) => [point, at(ring, (index + 1) % ring.length)]);

/** The part of a convex ring where `side`, a linear function, is not negative. */
export function clip(ring: readonly Point[], side: (point: Point) => number): Point[] {
  return edgesOf(ring).flatMap(([from, to]) => {
    const [here, there] = [side(from), side(to)];
    const kept = here >= 0 ? [from] : [];
    return here * there < 0 ? [...kept, towards(from, to, here / (here - there))] : kept;
  });
}

// A shoal in the open North Sea, so that the city covers no real place.
const ORIGIN = { lon: 2.6, lat: 54.8 };
const METRES_PER_DEGREE_NORTH = 111_195;
const METRES_PER_DEGREE_EAST = METRES_PER_DEGREE_NORTH * Math.cos((ORIGIN.lat * Math.PI) / 180);

const toMicrodegree = (degrees: number): number => Math.round(degrees * 1e6) / 1e6;

export const toLonLat = ([x, y]: Point): [lon: number, lat: number] => [
  toMicrodegree(ORIGIN.lon + x / METRES_PER_DEGREE_EAST),
  toMicrodegree(ORIGIN.lat + y / METRES_PER_DEGREE_NORTH),
];
