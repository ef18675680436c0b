import { metresBetween } from '@linepulse/geo';
import { type Mark, moveMark, type Point } from '../trips/jumps.ts';

const TOLERANCE_METRES = 15;
/** So that the speed and the delay can still be followed along a straight road. */
const LONGEST_SKIP_SECONDS = 30;

export interface Thinning {
  kept: Mark;
  /** The length of the way since. */
  metres: number;
}

/**
 * Decides, without looking back, which points a trail keeps for good. A way of known length between two places lies
 * in an ellipse around them, so points can be skipped for as long as that ellipse is thin.
 *
 * @param kept is given them
 */
export function thin(thinning: Thinning, before: Point, point: Point, kept: Point[]): void {
  const step = point.gap ? 0 : metresBetween(before, point);
  thinning.metres += step;
  const widthSquared = thinning.metres ** 2 - metresBetween(thinning.kept, point) ** 2;
  const isThin = widthSquared <= (2 * TOLERANCE_METRES) ** 2;
  if (!point.gap && isThin && point.time - thinning.kept.time <= LONGEST_SKIP_SECONDS) return;
  if (before.time > thinning.kept.time) kept.push(before);
  if (point.gap) kept.push(point);
  moveMark(thinning.kept, point.gap ? point : before);
  thinning.metres = step;
}
