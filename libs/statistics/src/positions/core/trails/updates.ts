import { range } from '@linepulse/base';
import { SLOTS, scaled } from '../fix.ts';
import type { Point } from '../trips/jumps.ts';

export type StoredPoint = Omit<Point, 'bearing'>;

// The time, negated after a gap (5 bytes); then latitude, longitude, speed and delay as in a fix.
export const POINT_BYTES = 17;
const TIME = scaled(5, 1);

/** The last comes first. */
function packPoints(points: StoredPoint[]): Buffer {
  const bytes = Buffer.allocUnsafe(points.length * POINT_BYTES);
  points.forEach(({ time, gap, lat, lon, speed, delay }, index) => {
    const offset = bytes.length - (index + 1) * POINT_BYTES;
    TIME.write(bytes, offset, gap ? -time : time);
    SLOTS.lat.write(bytes, offset + 5, lat);
    SLOTS.lon.write(bytes, offset + 9, lon);
    SLOTS.speed.write(bytes, offset + 13, speed);
    SLOTS.delay.write(bytes, offset + 15, delay);
  });
  return bytes;
}

export const timeOfPoint = (bytes: Buffer, offset: number): number => Math.abs(TIME.read(bytes, offset) ?? 0);

export const unpackPoints = (bytes: Buffer): StoredPoint[] =>
  range(bytes.length / POINT_BYTES).flatMap((index) => {
    const offset = index * POINT_BYTES;
    const time = TIME.read(bytes, offset);
    const [lat, lon] = [SLOTS.lat.read(bytes, offset + 5), SLOTS.lon.read(bytes, offset + 9)];
    // A time of zero is a place that has not been written yet.
    if (!time || lat === null || lon === null) return [];
    const [speed, delay] = [SLOTS.speed.read(bytes, offset + 13), SLOTS.delay.read(bytes, offset + 15)];
    return { time: Math.abs(time), lat, lon, speed, delay, gap: time < 0 };
  });

export interface TrailGrowth<Points = Point[]> {
  /** The points that are new, and how many the trail had before them. */
  points: Points;
  countBefore: number;
  /** The points, new or not, that the trail keeps for good, and the time of the one before them. */
  kept: Points;
  keptBefore: number;
}

/** What a vehicle adds to its trail on a trip. Packed points lie the newest first. */
export interface TrailUpdate<Points = Buffer> extends TrailGrowth<Points> {
  /** Stored as JSON under these names, in which `journey` is the trip's key. */
  trail: { journey: string; feed: string; vehicle: string };
  alias: string | null;
  isLast: boolean;
}

/** Adds each update to the one before it on the same trail, so that they are stored with one write. */
export class TrailUpdates implements Iterable<TrailUpdate> {
  readonly #updates: TrailUpdate<Point[]>[] = [];
  readonly #latest = new Map<object, TrailUpdate<Point[]>>();

  /** It takes over the lists in `growth`. */
  add(
    trip: { key: string; alias: string | null },
    owner: { feed: string; vehicle: string },
    growth: TrailGrowth,
    isLast = false,
  ): void {
    const { points, countBefore, kept, keptBefore } = growth;
    const latest = this.#latest.get(owner);
    if (latest?.alias === trip.alias) {
      latest.points.push(...points);
      latest.kept.push(...kept);
      latest.isLast = isLast;
      return;
    }
    const trail = { journey: trip.key, feed: owner.feed, vehicle: owner.vehicle };
    const update = { trail, alias: trip.alias, points, countBefore, kept, keptBefore, isLast };
    this.#updates.push(update);
    this.#latest.set(owner, update);
  }

  *[Symbol.iterator](): Iterator<TrailUpdate> {
    for (const { trail, alias, points, countBefore, kept, keptBefore, isLast } of this.#updates) {
      yield { trail, alias, points: packPoints(points), countBefore, kept: packPoints(kept), keptBefore, isLast };
    }
  }
}
