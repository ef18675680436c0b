import { type Thinning, thin } from '../trails/thinning.ts';
import type { TrailGrowth } from '../trails/updates.ts';
import { believe, type Course, type Motion, markOf, pointOf } from './jumps.ts';
import { type Leg, measure, type Odometer } from './legs.ts';

/**
 * What is remembered of one vehicle on one trip. Its places are its own, and change in place: new ones at every
 * position would keep the garbage collector busy.
 */
export interface FollowedVehicle extends Course, Odometer, Thinning {
  feed: string;
  vehicle: string;
  /** How many points it has had. */
  count: number;
  /** When it was last heard, by the feed's time. Its own may be years behind, as in a recording sent to a broker. */
  heardAt: number;
}

export type Advance = TrailGrowth & { legs: Leg[] };

export function startFollowing(feed: string, vehicle: string, fix: Motion, isUnderWay: boolean): FollowedVehicle {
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
  };
}

/** That of a vehicle which has just been started. */
export const firstAdvance = ({ last }: FollowedVehicle): Advance => ({
  points: [{ ...last }],
  countBefore: 0,
  kept: [{ ...last }],
  keptBefore: 0,
  legs: [],
});

export const latestTimeOf = ({ doubted, last }: FollowedVehicle): number => (doubted ?? last).time;

/** @param fix one that is later than the vehicle's latest */
export function advance(held: FollowedVehicle, fix: Motion): Advance {
  let before = pointOf(held.last, held.last.speed, held.last.gap);
  const points = believe(held, fix);
  const made: Advance = { points, countBefore: held.count, kept: [], keptBefore: held.kept.time, legs: [] };
  for (const point of points) {
    thin(held, before, point, made.kept);
    measure(held, before, point, made.legs);
    before = point;
  }
  held.count += points.length;
  return made;
}
