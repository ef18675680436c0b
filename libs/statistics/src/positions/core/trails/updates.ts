import { Piles } from '../piles.ts';
import type { Journey } from '../trips/state.ts';
import type { Progress, Track } from '../trips/track.ts';
import { POINT_BYTES, writePoint } from './packing.ts';

/** What a track adds to its journey's trail. Points are packed, the newest first. */
export interface TrailUpdate {
  track: { journey: string; feed: string; vehicle: string };
  alias: string | null;
  /** New points, and how many the track had before them. */
  points: Buffer;
  countBefore: number;
  /** Points to keep for good, and the time of the one before them. */
  kept: Buffer;
  keptBefore: number;
  isLast: boolean;
}

type Before = Pick<TrailUpdate, 'countBefore' | 'keptBefore'>;

interface Gathered extends Before, Pick<TrailUpdate, 'alias' | 'isLast'> {
  journey: Journey;
  track: Track;
  pointsPile: number;
  keptPile: number;
}

/** Adds each update to the one before it on the same track, so that they are stored with one write. */
export class TrailUpdates implements Iterable<TrailUpdate> {
  readonly #updates: Gathered[] = [];
  readonly #piles = new Piles(POINT_BYTES);

  add(journey: Journey, track: Track, progress: Omit<Progress, 'legs'>, isLast = false): void {
    const { alias } = journey;
    const piles = this.#piles;
    let update = this.#updates[track.lastUpdate];
    if (update?.track !== track || update.alias !== alias) {
      const { countBefore, keptBefore } = progress;
      update = {
        journey,
        track,
        alias,
        countBefore,
        keptBefore,
        isLast,
        pointsPile: piles.open(),
        keptPile: piles.open(),
      };
      track.lastUpdate = this.#updates.push(update) - 1;
    }
    for (const point of progress.points) piles.add(update.pointsPile, point, writePoint);
    for (const point of progress.kept) piles.add(update.keptPile, point, writePoint);
    update.isLast = isLast;
  }

  *[Symbol.iterator](): Iterator<TrailUpdate> {
    for (const { journey, track, alias, countBefore, keptBefore, isLast, pointsPile, keptPile } of this.#updates) {
      yield {
        track: { journey: journey.key, feed: track.feed, vehicle: track.vehicle },
        alias,
        points: this.#piles.bytesOf(pointsPile),
        countBefore,
        kept: this.#piles.bytesOf(keptPile),
        keptBefore,
        isLast,
      };
    }
  }
}
