import { at, range } from '@linepulse/base';
import { distance, type Point, subdivide, towards } from '../geography/plane.ts';

/** A line on the ground. */
export interface Shape {
  points: Point[];
  /** How far along each point is. */
  metres: number[];
}

/** Points from one anchor of a drawn line to the next. */
export const POINTS_PER_LINK = { street: 3, curve: 10 };

export function measure(points: Point[]): Shape {
  let total = 0;
  const metres = points.map((point, index) => {
    total += distance(at(points, Math.max(0, index - 1)), point);
    return total;
  });
  return { points, metres };
}

/** In degrees clockwise from north. */
export const bearingOf = (from: Point, to: Point): number =>
  Math.round((Math.atan2(to[0] - from[0], to[1] - from[1]) * 180) / Math.PI + 360) % 360;

/** The place at a distance along a shape, and the heading there. */
export function along({ points, metres }: Shape, travelled: number): { point: Point; bearing: number } {
  let [low, high] = [0, points.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (at(metres, middle) <= travelled) low = middle;
    else high = middle;
  }
  const [from, to] = [at(points, low), at(points, high)];
  return {
    point: towards(from, to, (travelled - at(metres, low)) / (at(metres, high) - at(metres, low))),
    bearing: bearingOf(from, to),
  };
}

/** Straight from anchor to anchor, with a corner at each. */
export function streetThrough(anchors: Point[]): Point[] {
  const links = anchors.slice(1).flatMap((to, index) => subdivide(at(anchors, index), to, POINTS_PER_LINK.street));
  return [...links, ...anchors.slice(-1)];
}

/** A Catmull–Rom curve through the anchors. */
export function curveThrough(anchors: Point[]): Point[] {
  const anchor = (index: number) => at(anchors, Math.min(anchors.length - 1, Math.max(0, index)));
  const links = range(anchors.length - 1).flatMap((link) =>
    range(POINTS_PER_LINK.curve).map((step) => {
      const [before, from, to, after] = [anchor(link - 1), anchor(link), anchor(link + 1), anchor(link + 2)];
      const share = step / POINTS_PER_LINK.curve;
      const middle = towards(from, to, share);
      const leaving = towards(towards(before, from, share + 1), middle, (share + 1) / 2);
      const reaching = towards(middle, towards(to, after, share - 1), share / 2);
      return towards(leaving, reaching, share);
    }),
  );
  return [...links, ...anchors.slice(-1)];
}
