import { metresBetween } from '../geometry.ts';
import type { Point } from '../journeys/jumps.ts';

const TOLERANCE_METRES = 15;
/** So that the speed and the delay can still be followed along a straight road. */
const LONGEST_SKIP_SECONDS = 30;

export interface Thinning {
  kept: Pick<Point, 'lat' | 'lon' | 'time'>;
  /** The length of the way since. */
  metres: number;
}

/**
 * Decides, without looking back, which points a trail keeps for good. A way of known length between two places lies
 * in an ellipse around them, so points can be skipped for as long as that ellipse is thin.
 */
export function thin(thinning: Thinning, before: Point, point: Point): Point[] {
  const unkept = before.time > thinning.kept.time ? [before] : [];
  if (point.gap) {
    thinning.kept = point;
    thinning.metres = 0;
    return [...unkept, point];
  }
  const step = metresBetween(before, point);
  thinning.metres += step;
  const widthSquared = thinning.metres ** 2 - metresBetween(thinning.kept, point) ** 2;
  const isThin = widthSquared <= (2 * TOLERANCE_METRES) ** 2;
  if (isThin && point.time - thinning.kept.time <= LONGEST_SKIP_SECONDS) return [];
  thinning.kept = before;
  thinning.metres = step;
  return unkept;
}
