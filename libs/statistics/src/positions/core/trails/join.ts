import { at } from '@linepulse/base';
import { metresBetween } from '@linepulse/geo';
import { LONGEST_STEP_SECONDS } from '../trips/jumps.ts';
import type { StoredPoint } from './updates.ts';

export interface TrailPoint extends StoredPoint {
  vehicle: string;
}

/**
 * Makes a trip's trail of those of its vehicles. Where vehicles ran at the same time, as
 * coupled units do, the one that went furthest stands for the trip. The others add only what came before or after.
 *
 * @param trails for each vehicle, its points in any order, repeats included
 */
export function joinTrails(trails: readonly TrailPoint[][], spanSeconds: number): TrailPoint[] {
  const longestFirst = trails
    .map((own) => withoutStrays(inOrder(own)))
    .filter((own) => own.length > 0)
    .map((own) => ({ own, metres: lengthOf(own) }))
    .sort((a, b) => b.metres - a.metres);
  let trail: TrailPoint[] = [];
  for (const { own } of longestFirst) {
    const [start = Infinity, end = Infinity] = [trail[0]?.time, trail.at(-1)?.time];
    const [before, after] = [own.filter(({ time }) => time < start), own.filter(({ time }) => time > end)];
    trail = [before, trail, after].flatMap((piece) => piece.map((point, index) => withGap(point, index === 0)));
  }
  const oldest = (trail.at(-1)?.time ?? 0) - spanSeconds;
  return trail.filter(({ time }) => time >= oldest).map((point, index) => ({ ...point, gap: point.gap && index > 0 }));
}

const withGap = (point: TrailPoint, gap: boolean): TrailPoint => (gap ? { ...point, gap } : point);

const inOrder = (points: TrailPoint[]): TrailPoint[] =>
  [...new Map(points.map((point) => [point.time, point])).values()].sort((a, b) => a.time - b.time);

/** A trip's first fix cannot be checked when it comes. If it was wrong, a jump follows it at once. */
function withoutStrays(points: TrailPoint[]): TrailPoint[] {
  const [first, second] = points;
  return first && second?.gap && second.time - first.time <= LONGEST_STEP_SECONDS ? points.slice(1) : points;
}

const lengthOf = (points: TrailPoint[]): number =>
  points.reduce(
    (sum, point, index) => sum + (point.gap || !index ? 0 : metresBetween(at(points, index - 1), point)),
    0,
  );
