import { floorTo, HOUR, MINUTE } from '@linepulse/model';
import { BAY_METRES, type Route, TERMINUS_METRES } from '../geometry/route.ts';
import { spotAt } from '../place.ts';
import type { Crossing } from '../results.ts';
import { type Anchor, type Driving, noDriving, type Track } from '../state.ts';

/** A vehicle that has sent nothing for this long has no place. */
export const SILENT_SECONDS = 3 * MINUTE;
/** Fixes further apart than this have an outage between them, and nothing is interpolated across it. */
export const MAX_GAP_SECONDS = 200;
/** A vehicle this close to a stop has just left it, or is about to reach it. */
export const CLOSE_SECONDS = 45;
/** Metres a second in town, until a vehicle has shown its own. */
export const USUAL_SPEED = 8;
/** Metres a second squared, in braking and in pulling away. */
const ACCELERATION = 1.3;
/** What a stop costs on average, with those that are passed. It counts only where the fixes cannot tell. */
export const USUAL_STOP_SECONDS = 15;
/** A vehicle's speed is that of about so much recent driving. */
const MEMORY_SECONDS = 2 * MINUTE;

/**
 * What a vehicle has shown of its speed only fades. So at these times of the clock it gives way to what was learnt from
 * nothing in the last `RELEARN_SECONDS`, and an import that begins before then gives the rows of an unbroken run.
 */
export const RELEARN_EVERY_SECONDS = 4 * HOUR;
/** As long as an import's warm-up allows. Where fixes are minutes apart, an hour would bend the share on time. */
const RELEARN_SECONDS = 105 * MINUTE;

export const speedOf = ({ metres, seconds }: Driving): number => (metres + USUAL_SPEED / 10) / (seconds + 1 / 10);

export interface Pace {
  /** Metres a second between stops. */
  speed: number;
  /** Of the time that it loses, what is lost on the road, unseen. The more its speed varies, the more that is. */
  roadShare: number;
}

export const paceOf = ({ driving }: Track): Pace => ({ speed: speedOf(driving), roadShare: driving.unevenness });

/** What braking to a stop, or pulling away from one, adds to the time at full speed. */
export const rampSeconds = (speed: number): number => speed / (2 * ACCELERATION);

/** The time to cover a distance from a standstill, or to one. */
export const secondsFromRest = (metres: number, speed: number): number =>
  metres < speed * rampSeconds(speed)
    ? Math.sqrt((2 * Math.max(0, metres)) / ACCELERATION)
    : metres / speed + rampSeconds(speed);

/** Call it with the time of each fix, before the track moves on to it. */
export function relearnWhenDue(track: Track, time: number): void {
  const last = floorTo(time, RELEARN_EVERY_SECONDS);
  if (last > track.time) {
    track.driving = track.relearnt ?? noDriving();
    track.relearnt = null;
  }
  if (time >= last + RELEARN_EVERY_SECONDS - RELEARN_SECONDS) track.relearnt ??= noDriving();
}

/** A stretch with a stop in it hides a wait, so it says far less. */
function addStretch(driving: Driving, metres: number, elapsed: number, stops: number, isHalt: boolean): void {
  const isTelling = stops === 0 || metres / elapsed > speedOf(driving);
  const seconds = stops === 0 ? elapsed : elapsed - Math.min(stops * USUAL_STOP_SECONDS, 0.3 * elapsed);
  const weight = stops === 0 ? (isHalt ? 0.5 : 1) : isTelling && driving.seconds > 0 ? 0.3 : 0.05;
  const kept = Math.exp((-weight * seconds) / MEMORY_SECONDS);
  if (stops === 0 && driving.seconds > elapsed / 2) {
    const change = Math.min(1, Math.abs(metres / elapsed / speedOf(driving) - 1));
    driving.unevenness = Math.round(1000 * (kept * driving.unevenness + (1 - kept) * change)) / 1000;
  }
  driving.metres = Math.round(10 * (kept * driving.metres + weight * Math.max(0, metres))) / 10;
  driving.seconds = Math.round(100 * (kept * driving.seconds + weight * seconds)) / 100;
}

/** Learns a vehicle's speed between stops. */
export function learnSpeed({ driving, relearnt }: Track, route: Route, from: Anchor, to: Anchor): void {
  const metres = to.metres - from.metres;
  const elapsed = to.time - from.time;
  if (elapsed > MAX_GAP_SECONDS || (to.metres <= route.originEnd && from.metres <= route.start + BAY_METRES)) return;
  const end = spotAt(route, to.metres);
  const stops = end.call - spotAt(route, from.metres).call + Number(end.isAt);
  const isHalt = metres < 1.5 * elapsed;
  if (isHalt && (stops > 0 || to.metres <= route.originEnd || to.metres >= route.end - TERMINUS_METRES)) return;
  addStretch(driving, metres, elapsed, stops, isHalt);
  if (relearnt) addStretch(relearnt, metres, elapsed, stops, isHalt);
}

/** @param doubt how far off the reckoning may be; the two fixes bound that too */
export function crossingAt(time: number, after: number, by: number, doubt = by - after): Crossing {
  const rounded = Math.round(Math.max(after, Math.min(by, time)));
  const precision = Math.ceil(Math.max(1, Math.min(doubt, Math.max(rounded - after, by - rounded))));
  return { time: rounded, after, by, precision };
}
