import { MINUTE } from '@linepulse/model';
import { BAY_METRES, type Route, TERMINUS_METRES } from '../geometry/route.ts';
import { spotAt } from '../place.ts';
import type { Crossing } from '../results.ts';
import type { Anchor, Track } from '../state.ts';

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

export const speedOf = ({ drivenMetres, drivenSeconds }: Track): number =>
  (drivenMetres + USUAL_SPEED / 10) / (drivenSeconds + 1 / 10);

export interface Pace {
  /** Metres a second between stops. */
  speed: number;
  /** Of the time that it loses, what is lost on the road, unseen. The more its speed varies, the more that is. */
  roadShare: number;
}

export const paceOf = (track: Track): Pace => ({ speed: speedOf(track), roadShare: track.unevenness });

/** What braking to a stop, or pulling away from one, adds to the time at full speed. */
export const rampSeconds = (speed: number): number => speed / (2 * ACCELERATION);

/** The time to cover a distance from a standstill, or to one. */
export const secondsFromRest = (metres: number, speed: number): number =>
  metres < speed * rampSeconds(speed)
    ? Math.sqrt((2 * Math.max(0, metres)) / ACCELERATION)
    : metres / speed + rampSeconds(speed);

/** Learns a vehicle's speed between stops. A stretch with a stop in it hides a wait, so it says far less. */
export function learnSpeed(track: Track, route: Route, from: Anchor, to: Anchor): void {
  const metres = to.metres - from.metres;
  const elapsed = to.time - from.time;
  if (elapsed > MAX_GAP_SECONDS || (to.metres <= route.originEnd && from.metres <= route.start + BAY_METRES)) return;
  const end = spotAt(route, to.metres);
  const stops = end.call - spotAt(route, from.metres).call + Number(end.isAt);
  const isHalt = metres < 1.5 * elapsed;
  if (isHalt && (stops > 0 || to.metres <= route.originEnd || to.metres >= route.end - TERMINUS_METRES)) return;
  const isTelling = stops === 0 || metres / elapsed > speedOf(track);
  const seconds = stops === 0 ? elapsed : elapsed - Math.min(stops * USUAL_STOP_SECONDS, 0.3 * elapsed);
  const weight = stops === 0 ? (isHalt ? 0.5 : 1) : isTelling && track.drivenSeconds > 0 ? 0.3 : 0.05;
  const kept = Math.exp((-weight * seconds) / MEMORY_SECONDS);
  if (stops === 0 && track.drivenSeconds > elapsed / 2) {
    const change = Math.min(1, Math.abs(metres / elapsed / speedOf(track) - 1));
    track.unevenness = Math.round(1000 * (kept * track.unevenness + (1 - kept) * change)) / 1000;
  }
  track.drivenMetres = Math.round(10 * (kept * track.drivenMetres + weight * Math.max(0, metres))) / 10;
  track.drivenSeconds = Math.round(100 * (kept * track.drivenSeconds + weight * seconds)) / 100;
}

/** @param doubt how far off the reckoning may be; the two fixes bound that too */
export function crossingAt(time: number, after: number, by: number, doubt = by - after): Crossing {
  const rounded = Math.round(Math.max(after, Math.min(by, time)));
  const precision = Math.ceil(Math.max(1, Math.min(doubt, Math.max(rounded - after, by - rounded))));
  return { time: rounded, after, by, precision };
}
