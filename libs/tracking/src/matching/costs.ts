// A cost is the negative logarithm of how likely something is, so costs add up, and 1 more is about a third as likely.

import { MINUTE } from '@linepulse/model';
import type { Foot } from '../geometry/polyline.ts';
import { BAY_METRES, TERMINUS_METRES } from '../geometry/route.ts';
import { delayAt } from '../place.ts';
import type { Anchor, Course, Fix, KnownRun } from '../state.ts';

export const IMPOSSIBLE = Number.POSITIVE_INFINITY;
export const COST = {
  /** A fix that is on no route, and the first of several. */
  stray: 4,
  leavingRoute: 1,
  wrongHeading: 2,
  wrongStop: 1,
  joiningMidway: 3,
  quittingMidway: 4,
  startingOver: 9,
  falseStart: 3,
};

/** GPS noise, and the width of a road. */
const NOISE_METRES = 20;
const MAX_BACKWARD_METRES = 4 * NOISE_METRES;
/** Metres a second. */
const TOP_SPEED = { rail: 90, other: 40 };
/** How far from a terminus a trip id may change. */
const RENAMING_METRES = 4_000;
/** So far down its route, a vehicle that is ahead of time may be laying over, and go back to begin. */
const WAITING_PLACE_METRES = 1_000;
/** A vehicle out on the route earlier than this is on its way to the start. */
const EARLIEST_SECONDS = { joining: 10 * MINUTE, leaving: 15 * MINUTE };

const topSpeedOf = ({ plan }: Course): number =>
  TOP_SPEED[plan.timetable.lines.get(plan.planned.line)?.mode === 'rail' ? 'rail' : 'other'];

/** Without a start time, a frequency trip is named by its vehicle, which goes round again under that name. */
export const goesAgain = ({ trip, course }: KnownRun): boolean =>
  course.plan.dayStart === null && trip.startTime === null;

/** Of being on a run while naming another or none, which is usual only around a terminus. */
function unnamedCost({ id, course: { route }, namedAt }: KnownRun, named: KnownRun | undefined, fix: Fix, foot: Foot) {
  const isTurning = named !== undefined && (named.course.route !== route || route.isLoop);
  const reach = isTurning ? RENAMING_METRES : 2 * TERMINUS_METRES;
  const hasBeenNamed = namedAt < fix.time && id !== named?.id;
  const away = hasBeenNamed ? route.end - foot.metres : foot.metres - route.start;
  if (away <= (hasBeenNamed || named ? reach : RENAMING_METRES)) return 0.7;
  return hasBeenNamed && fix.time - namedAt <= MINUTE ? 2 : COST.stray + 0.5;
}

/** Of a fix, were the vehicle at this foot. Each piece of evidence has a heavy tail, so that none decides alone. */
export function fixCost(run: KnownRun, named: KnownRun | undefined, fix: Fix, foot: Foot, moved: number): number {
  const { route } = run.course;
  const isAtTerminus = foot.metres <= route.originEnd || foot.metres >= route.end - BAY_METRES;
  let cost = 1.5 * Math.log(1 + (foot.offMetres / (isAtTerminus ? 2 * NOISE_METRES : NOISE_METRES)) ** 2);
  // Many feeds send a bearing of 0 for none, and that of a standing vehicle is noise.
  if (fix.bearing && route.hasShape && !isAtTerminus && moved > 2 * NOISE_METRES && fix.speed !== 0) {
    const angle = (fix.bearing * Math.PI) / 180;
    if (Math.sin(angle) * foot.east + Math.cos(angle) * foot.north < -0.5) cost += COST.wrongHeading;
  }
  if (run !== named) return cost + unnamedCost(run, named, fix, foot);
  const isElsewhere = fix.call !== null && Math.abs(route.callBehind(foot.metres) + 0.5 - fix.call) > 1.5;
  return isElsewhere ? cost + COST.wrongStop : cost;
}

function isEarlierThan(seconds: number, course: Course, metres: number, time: number): boolean {
  return metres > course.route.originEnd && (delayAt(course, metres, time) ?? 0) < -seconds;
}

/**
 * Of driving on along a run.
 *
 * @param moved how far the fix lies from the one before, or null if the anchor is older than that
 */
export function drivingCost(course: Course, from: Anchor, metres: number, time: number, moved: number | null): number {
  const { route } = course;
  const driven = metres - from.metres;
  const seconds = time - from.time;
  // Vehicles shunt about at a terminus.
  if (Math.max(metres, from.metres) <= route.originEnd) return 0;
  if (from.metres >= route.end - BAY_METRES && metres >= route.end - TERMINUS_METRES) return 0;
  if (driven < -MAX_BACKWARD_METRES) return IMPOSSIBLE;
  if (driven < 0) return (driven / NOISE_METRES) ** 2 / 2;
  const haste = (driven - 2 * NOISE_METRES) / seconds / topSpeedOf(course);
  if (haste > 1) return IMPOSSIBLE;
  if (from.metres <= route.originEnd && isEarlierThan(EARLIEST_SECONDS.leaving, course, metres, time))
    return IMPOSSIBLE;
  // The way driven is seldom much longer than the straight line, though more so between sparse fixes.
  const winding = moved === null ? 0 : Math.abs(driven - moved) / (2 * NOISE_METRES + 3 * seconds);
  return Math.min(winding, COST.stray) + 4 * haste ** 4;
}

/** Of joining a run at a place. Here the plan helps to choose, as it tells the start of a loop from its end. */
export function joiningCost(course: Course, metres: number, time: number): number {
  if (metres <= course.route.originEnd) return 0;
  const delay = delayAt(course, metres, time) ?? 0;
  if (delay < -EARLIEST_SECONDS.joining) return IMPOSSIBLE;
  const misfit = delay < 0 ? -delay / (1.5 * MINUTE) : Math.log(1 + delay / (10 * MINUTE));
  return COST.joiningMidway + misfit + metres / course.route.end / 2;
}

/** Of giving up a run, for another or to begin it again. One that was mostly driven is not begun again. */
export function quittingCost(run: KnownRun, { metres, time, joinedAt }: Anchor, next: KnownRun): number {
  const { start, end, originEnd } = run.course.route;
  const isNearEnd = metres >= end - 2 * TERMINUS_METRES;
  if (next !== run)
    return metres <= originEnd ? 0 : Math.min(COST.quittingMidway, Math.max(0, end - metres) / BAY_METRES);
  if (goesAgain(run) && isNearEnd) return 1;
  if (metres - joinedAt > (end - start) / 2 && !goesAgain(run)) return IMPOSSIBLE;
  const mayHaveWaited = metres - start <= WAITING_PLACE_METRES && isEarlierThan(0, run.course, metres, time);
  return mayHaveWaited ? COST.falseStart : COST.startingOver;
}
