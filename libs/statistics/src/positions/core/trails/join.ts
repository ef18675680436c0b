import { at } from '@linepulse/base';
import { metresBetween } from '@linepulse/geo';
import { LONGEST_STEP_SECONDS } from '../trips/jumps.ts';
import type { StoredPoint } from './packing.ts';

export interface TrailPoint extends StoredPoint {
  vehicle: string;
}

/**
 * Makes one trail of a journey's tracks, of which each vehicle has its own. Where vehicles ran at the same time, as
 * coupled units do, the one that went furthest stands for the journey. The others add only what came before or after.
 *
 * @param tracks points in any order, repeats included
 */
export function joinTracks(tracks: readonly TrailPoint[][], spanSeconds: number): TrailPoint[] {
  const longestFirst = tracks
    .map((track) => withoutStrays(inOrder(track)))
    .filter((track) => track.length > 0)
    .map((track) => ({ track, metres: lengthOf(track) }))
    .sort((a, b) => b.metres - a.metres);
  let trail: TrailPoint[] = [];
  for (const { track } of longestFirst) {
    const [start = Infinity, end = Infinity] = [trail[0]?.time, trail.at(-1)?.time];
    const [before, after] = [track.filter(({ time }) => time < start), track.filter(({ time }) => time > end)];
    trail = [before, trail, after].flatMap((piece) => piece.map((point, index) => withGap(point, index === 0)));
  }
  const oldest = (trail.at(-1)?.time ?? 0) - spanSeconds;
  return trail.filter(({ time }) => time >= oldest).map((point, index) => ({ ...point, gap: point.gap && index > 0 }));
}

const withGap = (point: TrailPoint, gap: boolean): TrailPoint => (gap ? { ...point, gap } : point);

const inOrder = (points: TrailPoint[]): TrailPoint[] =>
  [...new Map(points.map((point) => [point.time, point])).values()].sort((a, b) => a.time - b.time);

/** A journey's first fix cannot be checked when it comes. If it was wrong, a jump follows it at once. */
function withoutStrays(track: TrailPoint[]): TrailPoint[] {
  const [first, second] = track;
  return first && second?.gap && second.time - first.time <= LONGEST_STEP_SECONDS ? track.slice(1) : track;
}

const lengthOf = (track: TrailPoint[]): number =>
  track.reduce((sum, point, index) => sum + (point.gap || !index ? 0 : metresBetween(at(track, index - 1), point)), 0);
