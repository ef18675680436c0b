import { seededRandom } from '@linepulse/base';
import { floorTo } from '@linepulse/model';
import { bell, between, subseed } from '../chance.ts';
import { type Point, toLonLat, towards } from '../geography/plane.ts';
import { chanceOf } from '../mess.ts';
import type { FeedOptions } from '../options.ts';
import type { Run } from './run.ts';
import type { Block } from './schedule.ts';
import { awayFrom } from './wandering.ts';

export interface Place {
  point: Point;
  bearing: number;
  speed: number;
}

const DRIFT_SECONDS = 90;
const DRIFT_METRES = 6;
const WILD_SHARE = 0.01;
const LOST_SHARE = 0.03;
/** No more fixes in a row than this are lost. */
export const MAX_LOST_FIXES = 2;

/** An error that lasts, as reflections from buildings give: averaging a few fixes does not remove it. */
function driftAt(number: number, time: number): Point {
  const from = floorTo(time, DRIFT_SECONDS);
  const errorAt = (instant: number): Point => {
    const random = chanceOf(subseed(number, instant), 'gpsDrift');
    return [DRIFT_METRES * bell(random), DRIFT_METRES * bell(random)];
  };
  return towards(errorAt(from), errorAt(from + DRIFT_SECONDS), (time - from) / DRIFT_SECONDS);
}

/** What the vehicle's receiver makes of its place. */
export function gpsFix({ seed, mess, block }: Run, place: Place, time: number, { gpsNoiseMetres }: FeedOptions) {
  const random = seededRandom(subseed(seed, time));
  let { point, bearing } = place;
  point = [point[0] + gpsNoiseMetres * bell(random), point[1] + gpsNoiseMetres * bell(random)];
  if (mess.includes('gpsDrift')) {
    const [east, north] = driftAt(block.number, time);
    point = [point[0] + east, point[1] + north];
    // A receiver that stands still can hardly tell which way it faces.
    bearing = (bearing + Math.round((place.speed > 1 ? 5 : 30) * bell(random)) + 360) % 360;
  }
  if (mess.includes('wildFixes') && random() < WILD_SHARE) point = awayFrom(point, 150 * 20 ** random(), random);
  const [lon, lat] = toLonLat(point);
  return { lon, lat, bearing, speed: place.speed };
}

/** When the newest fix that has reached the feed was taken. Each vehicle has a beat of its own. */
export function lastFixTime({ number, mess }: Block, now: number, { fixSeconds }: FeedOptions): number {
  const beat = floorTo(now + number, fixSeconds) - number;
  if (!mess.includes('irregularFixes')) return beat;
  for (let back = 0; ; back++) {
    const due = beat - back * fixSeconds;
    const random = chanceOf(subseed(number, due), 'irregularFixes');
    const taken = due + Math.floor(between(random, 0, 0.4) * fixSeconds);
    const arrives = taken + between(random, 0, Math.min(8, fixSeconds / 2));
    const isLost = random() < LOST_SHARE && Math.floor(due / fixSeconds) % (MAX_LOST_FIXES + 1) !== 0;
    if (arrives <= now && !isLost) return taken;
  }
}
