import { metresBetween } from '@linepulse/geo';
import { type Route, TERMINUS_METRES } from '../geometry/route.ts';
import { spotAt } from '../place.ts';
import type { Anchor, Fix, Progress, Track } from '../state.ts';
import { type CallTimes, crossingsBetween, type Sighting } from './crossings.ts';
import { CLOSE_SECONDS, crossingAt, MAX_GAP_SECONDS, type Pace, paceOf, secondsFromRest } from './driving.ts';

/** A vehicle that has come no further than this has not moved. */
export const STILL_METRES = 20;
/** A vehicle that circles this near its first stop has not left. */
const FORECOURT_METRES = 70;
/** A wait near either end is a layover if it outlasts any red light. */
const LAYOVER_SECONDS = 100;
const LONG_LAYOVER_SECONDS = 300;
/** Metres a second. */
const ROLLING_SPEED = 4;

/** A vehicle that stands may serve a stop from a length or two away. One that rolls is where its fix says. */
const ZONES = { standing: { short: 30, past: 55 }, rolling: { short: 0, past: 0 } };

/** @param next where the fix after this one most likely puts it */
function sightingOf(route: Route, anchor: Anchor, fix: Fix, before: Progress | null, next?: Anchor | null): Sighting {
  const { metres, time } = anchor;
  const nextMetres = next?.run === anchor.run ? next.metres : Number.POSITIVE_INFINITY;
  const hasStayed = (before !== null && metres - before.metres < STILL_METRES) || nextMetres - metres < STILL_METRES;
  const isStanding = hasStayed || (fix.speed ?? Number.POSITIVE_INFINITY) < 1;
  const wide = spotAt(route, metres, ZONES.standing);
  const isPullingUp =
    nextMetres <= route.metresOf(wide.call) + ZONES.standing.past && metres > route.metresOf(wide.call);
  const isRolling = (fix.speed ?? 0) > ROLLING_SPEED;
  const own = isStanding || isPullingUp ? wide : spotAt(route, metres, isRolling ? ZONES.rolling : undefined);
  const isBehind = before && (own.call < before.call || (own.call === before.call && before.isAt));
  const { call, isAt } = isBehind ? before : own;
  return { call, isAt, metres, time, isHalted: !isAt && isStanding };
}

function progressAt(
  run: number,
  { call, isAt, metres, time }: Omit<Sighting, 'isHalted'>,
  lap: number | null,
): Progress {
  return {
    run,
    metres,
    time,
    call,
    isAt,
    arrival: null,
    start: null,
    isHalted: false,
    stillSince: time,
    hasStrayed: false,
    lap,
  };
}

/** Puts a vehicle on a run. If the fix before was at the terminus, under whatever name, it has come from there. */
export function join(route: Route, anchor: Anchor, fix: Fix, before: Fix | null, lap: number | null): Progress {
  const here = sightingOf(route, anchor, fix, null);
  const wasAtOrigin =
    before !== null &&
    metresBetween(before, route.firstStop) <= TERMINUS_METRES &&
    (metresBetween(before, fix) > STILL_METRES || here.metres - route.start <= ZONES.standing.past) &&
    here.metres - route.start < 3 * metresBetween(route.firstStop, fix) + STILL_METRES &&
    metresBetween(before, route.firstStop) < metresBetween(fix, route.firstStop) + TERMINUS_METRES / 2 &&
    here.metres - route.start < 25 * (fix.time - before.time);
  const from = wasAtOrigin ? { call: 0, isAt: true, metres: route.start, time: before.time } : here;
  const progress = progressAt(anchor.run, from, lap);
  if (from.isAt && from.call === route.lastCall) progress.call++;
  return progress;
}

/** Whether a vehicle near its origin is, after all, yet to begin. */
function isLayingOver(route: Route, progress: Progress, { call, metres, time }: Sighting, fix: Fix): boolean {
  if (metres > route.originEnd || progress.call > 1) return false;
  if (call === 0 || metres <= route.start + STILL_METRES) return true;
  const away = metresBetween(fix, route.firstStop);
  if (away <= FORECOURT_METRES && metres - route.start > 1.3 * away + STILL_METRES / 2) return true;
  if (metres - progress.metres > STILL_METRES) return false;
  return progress.start === null || time - progress.stillSince >= LAYOVER_SECONDS;
}

function timesUpTo(route: Route, progress: Progress, to: Sighting, pace: Pace): CallTimes[] {
  const { call, isAt, arrival, time } = progress;
  const isWatched = to.time - time <= MAX_GAP_SECONDS && !progress.hasStrayed;
  const times = isWatched ? crossingsBetween(route, progress, to, pace) : [];
  if (!isAt) return times;
  // Some vehicles send nothing while they stand, and then only the distance since says when they left.
  const since = secondsFromRest(to.metres - progress.metres, pace.speed);
  const hasJustLeft = to.call === call + 1 && !to.isAt && since <= CLOSE_SECONDS;
  const reckoned = hasJustLeft ? crossingAt(to.time - since, time, to.time, CLOSE_SECONDS) : null;
  times[0] = { call, arrival, departure: times[0]?.departure ?? reckoned };
  return times;
}

function moveTo(route: Route, progress: Progress, to: Sighting, pace: Pace): CallTimes[] {
  const hasPassed = to.call > progress.call || to.isAt !== progress.isAt;
  const times = hasPassed ? timesUpTo(route, progress, to, pace) : [];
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
  progress.isHalted = to.isHalted;
  progress.hasStrayed = false;
  return times;
}

/** Riders get off where a vehicle stops this near its last stop, which may be the bay that it leaves from. */
export const isInYard = (route: Route, metres: number): boolean =>
  metres > route.originEnd && route.end - metres <= TERMINUS_METRES;

/** Whether it has stood there for so many seconds. In the further half of the yard, a queue could be the cause. */
function isStandingShort(route: Route, { call, metres, stillSince, time }: Progress, seconds: number): boolean {
  const least = route.end - metres <= TERMINUS_METRES / 2 ? seconds : LONG_LAYOVER_SECONDS;
  return call === route.lastCall && isInYard(route, metres) && time - stillSince >= least;
}

function arrivalShort({ call, stillSince }: Progress, by: number): CallTimes {
  return { call, arrival: crossingAt(stillSince, stillSince - CLOSE_SECONDS, by, CLOSE_SECONDS), departure: null };
}

/** A layover short of the last stop is no part of the trip, though the vehicle drives on to that stop afterwards. */
function endAtLayover(route: Route, progress: Progress): CallTimes[] {
  if (!isStandingShort(route, progress, LAYOVER_SECONDS)) return [];
  const arrival = arrivalShort(progress, progress.time);
  Object.assign(progress, { call: route.lastCall + 1, isAt: true, isHalted: false });
  return [arrival];
}

/** Brings a vehicle on to a settled fix, and gives the calls that it has completed. */
export function advance(route: Route, progress: Progress, anchor: Anchor, fix: Fix, track: Track): CallTimes[] {
  if (progress.call > route.lastCall || anchor.time <= progress.time) return [];
  const to = sightingOf(route, anchor, fix, progress, track.hypotheses[0]?.path[0]);
  if (!isLayingOver(route, progress, to, fix))
    return [...moveTo(route, progress, to, paceOf(track)), ...endAtLayover(route, progress)];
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
  pace: Pace,
  next: { fix: Fix; metresOn: number } | null,
): CallTimes[] {
  const { call, isAt, arrival, metres, time } = progress;
  if (call > route.lastCall || metres <= route.originEnd) return [];
  const ahead = secondsFromRest(route.end - metres, pace.speed);
  const last = route.lastCall;
  if (isStandingShort(route, progress, 1)) return [arrivalShort(progress, next?.fix.time ?? time)];
  if (next) {
    const isThere = metresBetween(next.fix, route.lastStop) <= TERMINUS_METRES + next.metresOn;
    const seconds = next.fix.time - time;
    const isInReach = ahead + next.metresOn / pace.speed <= 1.5 * seconds;
    if (isThere && isInReach && seconds <= MAX_GAP_SECONDS && !progress.hasStrayed) {
      return timesUpTo(
        route,
        progress,
        { call: last, isAt: true, metres: route.end, time: next.fix.time, isHalted: false },
        pace,
      );
    }
  }
  if (isAt) return [{ call, arrival, departure: null }];
  if (call < last || ahead > CLOSE_SECONDS) return [];
  const by = Math.min(next?.fix.time ?? Number.POSITIVE_INFINITY, time + MAX_GAP_SECONDS);
  return [{ call, arrival: crossingAt(time + ahead, time, by, CLOSE_SECONDS), departure: null }];
}
