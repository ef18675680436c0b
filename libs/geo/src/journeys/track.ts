import type { Fix } from '../positions/position.ts';
import { type Thinning, thin } from '../trails/thinning.ts';
import { believe, type Course, type Point, pointOf } from './jumps.ts';
import { type Leg, measure, type Odometer } from './legs.ts';

/** What is remembered of one vehicle on one journey. */
export interface Track extends Course, Odometer, Thinning {
  feed: string;
  vehicle: string;
  /** How many points it has had. */
  count: number;
  /** When it was last heard, by the feed's time. Its own may be years behind, as in a recording sent to a broker. */
  heardAt: number;
}

export interface Progress {
  /** The points that are new. */
  points: Point[];
  /** The points, new or not, that the trail keeps for good. */
  kept: Point[];
  legs: Leg[];
}

export function startTrack(feed: string, vehicle: string, fix: Fix, isUnderWay: boolean): [Track, Progress] {
  const last = pointOf(fix, fix.speed, true);
  const track: Track = {
    feed,
    vehicle,
    count: 1,
    heardAt: fix.time,
    last,
    speed: 0,
    doubted: null,
    origin: isUnderWay ? null : last,
    anchor: last,
    glimpsedAt: isUnderWay ? last.time : null,
    kept: last,
    metres: 0,
  };
  return [track, { points: [last], kept: [last], legs: [] }];
}

export const latestTimeOf = ({ doubted, last }: Track): number => (doubted ?? last).time;

/** @param fix one that is later than the track's latest */
export function extendTrack(track: Track, fix: Fix): [Track, Progress] {
  let before = track.last;
  const progress: Progress = { points: believe(track, fix), kept: [], legs: [] };
  for (const point of progress.points) {
    progress.kept.push(...thin(track, before, point));
    progress.legs.push(...measure(track, before, point));
    before = point;
  }
  track.count += progress.points.length;
  return [track, progress];
}
