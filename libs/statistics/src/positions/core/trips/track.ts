import { type Fix, markOf } from '../positions/position.ts';
import { type Thinning, thin } from '../trails/thinning.ts';
import { believe, type Course, type Point, pointOf } from './jumps.ts';
import { type Leg, measure, type Odometer } from './legs.ts';

/**
 * What is remembered of one vehicle on one journey. Its places are its own, and change in place: new ones at every
 * position would keep the garbage collector busy.
 */
export interface Track extends Course, Odometer, Thinning {
  feed: string;
  vehicle: string;
  /** How many points it has had. */
  count: number;
  /** When it was last heard, by the feed's time. Its own may be years behind, as in a recording sent to a broker. */
  heardAt: number;
  /** Where it last was among a step's trail updates and runs of positions. These spare a search, and are not stored. */
  lastUpdate: number;
  lastRun: number;
}

export interface Progress {
  /** The points that are new, and how many the track had before them. */
  points: Point[];
  countBefore: number;
  /** The points, new or not, that the trail keeps for good, and the time of the one before them. */
  kept: Point[];
  keptBefore: number;
  legs: Leg[];
}

export function startTrack(feed: string, vehicle: string, fix: Fix, isUnderWay: boolean): Track {
  const last = pointOf(fix, fix.speed, true);
  return {
    feed,
    vehicle,
    count: 1,
    heardAt: fix.time,
    last,
    speed: 0,
    doubted: null,
    origin: isUnderWay ? null : { lat: fix.lat, lon: fix.lon },
    anchor: markOf(last),
    glimpsedAt: isUnderWay ? last.time : null,
    kept: markOf(last),
    metres: 0,
    lastUpdate: 0,
    lastRun: 0,
  };
}

/** That of a track which has just been started. */
export const firstProgress = ({ last }: Track): Progress => ({
  points: [last],
  countBefore: 0,
  kept: [last],
  keptBefore: 0,
  legs: [],
});

export const latestTimeOf = ({ doubted, last }: Track): number => (doubted ?? last).time;

/** @param fix one that is later than the track's latest */
export function extendTrack(track: Track, fix: Fix): Progress {
  let before = pointOf(track.last, track.last.speed, track.last.gap);
  const points = believe(track, fix);
  const progress: Progress = { points, countBefore: track.count, kept: [], keptBefore: track.kept.time, legs: [] };
  for (const point of points) {
    thin(track, before, point, progress.kept);
    measure(track, before, point, progress.legs);
    before = point;
  }
  track.count += points.length;
  return progress;
}
