import type { Point } from '../journeys/jumps.ts';
import type { Track } from '../journeys/track.ts';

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

/** Adds each update to the one before it on the same track, so that they are stored with one write. */
export class TrailUpdates {
  readonly joined: TrailUpdate[] = [];
  readonly #latest = new Map<Track, TrailUpdate>();

  add(track: Track, update: TrailUpdate): void {
    const before = this.#latest.get(track);
    if (before?.alias === update.alias) {
      before.points.push(...update.points);
      before.kept.push(...update.kept);
      before.isLast = update.isLast;
    } else {
      this.joined.push(update);
      this.#latest.set(track, update);
    }
  }
}
