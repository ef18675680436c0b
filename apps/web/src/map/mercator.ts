const EQUATOR_METRES = 40_075_017;
const RADIANS_PER_DEGREE = Math.PI / 180;
/** Less than this is the noise of a standing vehicle, which says nothing of its heading. */
const LEAST_HEADING_METRES = 8;

/** In Web Mercator, from 0 to 1 eastwards and southwards. */
export interface Point {
  x: number;
  y: number;
}

export const project = (lon: number, lat: number): Point => ({
  x: lon / 360 + 0.5,
  y: 0.5 - Math.atanh(Math.sin(lat * RADIANS_PER_DEGREE)) / (2 * Math.PI),
});

export const metresBetween = (a: Point, b: Point): number =>
  (Math.hypot(b.x - a.x, b.y - a.y) * EQUATOR_METRES) / Math.cosh((0.5 - a.y) * 2 * Math.PI);

/** Degrees clockwise from north; null for points too close together to tell. */
export const bearingOf = (from: Point, to: Point): number | null =>
  metresBetween(from, to) < LEAST_HEADING_METRES
    ? null
    : (Math.atan2(to.x - from.x, from.y - to.y) / RADIANS_PER_DEGREE + 360) % 360;
