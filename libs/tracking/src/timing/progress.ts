import { metresBetween } from '@linepulse/geo';
import { BAY_METRES, type Route, TERMINUS_METRES } from '../geometry/route.ts';
import { spotAt } from '../place.ts';
import type { Anchor, Fix, Progress } from '../state.ts';
import { type CallTimes, crossingsBetween, type Sighting } from './crossings.ts';
import { CLOSE_SECONDS, crossingAt, MAX_GAP_SECONDS, secondsFromRest } from './driving.ts';

/** A vehicle that has come no further than this has not moved. */
export const STILL_METRES = 20;
/** A wait just past the first stop is a layover if it outlasts any red light. */
const LAYOVER_SECONDS = 100;
/** Metres a second. */
const ROLLING_SPEED = 4;

function sightingOf(route: Route, { metres, time }: Anchor, fix: Fix, before: Progress | null): Sighting {
  const isStill = before?.isAt && metres - before.metres < STILL_METRES;
  // A vehicle that is known to stand may serve a stop from a length or two away.
  const zone = fix.speed === 0 || fix.isStopped || isStill ? BAY_METRES : undefined;
  const { call, isAt } = spotAt(route, metres, (fix.speed ?? 0) > ROLLING_SPEED && !isStill ? 0 : zone);
  const isBehind = before && (call < before.call || (call === before.call && before.isAt));
  return isBehind ? { call: before.call, isAt: before.isAt, metres, time } : { call, isAt, metres, time };
}

function progressAt(run: number, { call, isAt, metres, time }: Sighting, lap: number | null): Progress {
  return { run, metres, time, call, isAt, arrival: null, start: null, stillSince: time, hasStrayed: false, lap };
}

/** Puts a vehicle on a run. If the fix before was at the terminus, under whatever name, it has come from there. */
export function join(route: Route, anchor: Anchor, fix: Fix, before: Fix | null, lap: number | null): Progress {
  const here = sightingOf(route, anchor, fix, null);
  const wasAtOrigin =
    before !== null &&
    metresBetween(before, route.firstStop) <= TERMINUS_METRES &&
    metresBetween(before, fix) > STILL_METRES &&
    here.metres - route.start < 3 * metresBetween(route.firstStop, fix) &&
    metresBetween(before, route.firstStop) < metresBetween(fix, route.firstStop) + TERMINUS_METRES / 2 &&
    here.metres - route.start < 25 * (fix.time - before.time);
  const from = wasAtOrigin ? { call: 0, isAt: true, metres: route.start, time: before.time } : here;
  const progress = progressAt(anchor.run, from, lap);
  if (from.isAt && from.call === route.lastCall) progress.call++;
  return progress;
}

/** Whether a vehicle near its origin is, after all, yet to begin. */
function isLayingOver(route: Route, progress: Progress, { metres, time }: Sighting): boolean {
  if (metres > route.originEnd || progress.call > 1) return false;
  if (metres <= route.start + BAY_METRES) return true;
  if (metres - progress.metres > STILL_METRES) return false;
  return progress.start === null || time - progress.stillSince >= LAYOVER_SECONDS;
}

function timesUpTo(route: Route, progress: Progress, to: Sighting, speed: number): CallTimes[] {
  const { call, isAt, arrival, time } = progress;
  const isWatched = to.time - time <= MAX_GAP_SECONDS && !progress.hasStrayed;
  const times = isWatched ? crossingsBetween(route, progress, to, speed) : [];
  if (!isAt) return times;
  // Some vehicles send nothing while they stand, and then only the distance since says when they left.
  const since = secondsFromRest(to.metres - progress.metres, speed);
  const hasJustLeft = to.call === call + 1 && !to.isAt && since <= CLOSE_SECONDS;
  const reckoned = hasJustLeft ? crossingAt(to.time - since, time, to.time, CLOSE_SECONDS) : null;
  times[0] = { call, arrival, departure: times[0]?.departure ?? reckoned };
  return times;
}

function moveTo(route: Route, progress: Progress, to: Sighting, speed: number): CallTimes[] {
  const hasPassed = to.call > progress.call || to.isAt !== progress.isAt;
  const times = hasPassed ? timesUpTo(route, progress, to, speed) : [];
  const isOver = to.isAt && to.call === route.lastCall;
  // A stop where the vehicle now stands waits for its departure.
  if (hasPassed) progress.arrival = !isOver && times.at(-1)?.call === to.call ? (times.pop()?.arrival ?? null) : null;
  if (times[0]?.call === 0) progress.start = times.shift()?.departure ?? null;
  if (progress.start && (to.metres > route.originEnd || isOver)) {
    times.unshift({ call: 0, arrival: null, departure: progress.start });
    progress.start = null;
  }
  if (Math.abs(to.metres - progress.metres) > STILL_METRES) progress.stillSince = to.time;
  progress.metres = to.metres;
  progress.time = to.time;
  progress.call = to.call + Number(isOver);
  progress.isAt = to.isAt;
  progress.hasStrayed = false;
  return times;
}

/** Brings a vehicle on to a settled fix, and gives the calls that it has completed. */
export function advance(route: Route, progress: Progress, anchor: Anchor, fix: Fix, speed: number): CallTimes[] {
  if (progress.call > route.lastCall || anchor.time <= progress.time) return [];
  const to = sightingOf(route, anchor, fix, progress);
  if (!isLayingOver(route, progress, to)) return moveTo(route, progress, to, speed);
  const metres = Math.max(route.start, to.metres);
  Object.assign(progress, progressAt(progress.run, { call: 0, isAt: true, metres, time: to.time }, progress.lap));
  return [];
}

/**
 * What is left to say when a vehicle is no longer heard on a run. It leaves the progress as it is.
 *
 * @param next its first fix after the run, and how far that has brought it on its next trip
 */
export function leftOpen(
  route: Route,
  progress: Progress,
  speed: number,
  next: { fix: Fix; metresOn: number } | null,
): CallTimes[] {
  const { call, isAt, arrival, metres, time, stillSince } = progress;
  if (call > route.lastCall || metres <= route.originEnd) return [];
  const ahead = secondsFromRest(route.end - metres, speed);
  const last = route.lastCall;
  if (call === last && stillSince < time && route.end - metres <= TERMINUS_METRES / 2) {
    // It set down short of the stop.
    const came = crossingAt(stillSince, stillSince - CLOSE_SECONDS, next?.fix.time ?? time, CLOSE_SECONDS);
    return [{ call, arrival: came, departure: null }];
  }
  if (next) {
    const isThere = metresBetween(next.fix, route.lastStop) <= TERMINUS_METRES + next.metresOn;
    const seconds = next.fix.time - time;
    const isInReach = ahead + next.metresOn / speed <= 1.5 * seconds;
    if (isThere && isInReach && seconds <= MAX_GAP_SECONDS && !progress.hasStrayed) {
      return timesUpTo(route, progress, { call: last, isAt: true, metres: route.end, time: next.fix.time }, speed);
    }
  }
  if (isAt) return [{ call, arrival, departure: null }];
  if (call < last || ahead > CLOSE_SECONDS) return [];
  const by = Math.min(next?.fix.time ?? Number.POSITIVE_INFINITY, time + MAX_GAP_SECONDS);
  return [{ call, arrival: crossingAt(time + ahead, time, by, CLOSE_SECONDS), departure: null }];
}
