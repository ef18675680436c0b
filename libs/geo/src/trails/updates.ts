import type { Point } from '../journeys/jumps.ts';

export interface TrailUpdate {
  track: { journey: string; feed: string; vehicle: string };
  alias: string | null;
  /** New points, and how many the track had before them. */
  points: Point[];
  countBefore: number;
  /** Points to keep for good, and the time of the one before them. */
  kept: Point[];
  keptBefore: number;
  isLast: boolean;
}

const goesOnFrom = (before: TrailUpdate, { track, alias, countBefore }: TrailUpdate): boolean =>
  !before.isLast &&
  before.track.journey === track.journey &&
  before.track.feed === track.feed &&
  before.alias === alias &&
  before.countBefore + before.points.length === countBefore;

/** Adds each update to the one before it on the same track, so that they are stored with one write. */
export function joinUpdates(updates: readonly TrailUpdate[]): TrailUpdate[] {
  const joined: TrailUpdate[] = [];
  const latest = new Map<string, TrailUpdate>();
  for (const update of updates) {
    const before = latest.get(update.track.vehicle);
    if (before && goesOnFrom(before, update)) {
      before.points.push(...update.points);
      before.kept.push(...update.kept);
      before.isLast = update.isLast;
    } else {
      joined.push(update);
      latest.set(update.track.vehicle, update);
    }
  }
  return joined;
}
