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
  // The next point would come too late for this one to be skipped.
  const isKept = point.gap || point.time - before.time > LONGEST_SKIP_SECONDS / 2;
  if (!isKept && isThin && point.time - thinning.kept.time <= LONGEST_SKIP_SECONDS) return;
  if (before.time > thinning.kept.time) kept.push(before);
  if (isKept) kept.push(point);
  moveMark(thinning.kept, isKept ? point : before);
  thinning.metres = isKept ? 0 : step;
}
