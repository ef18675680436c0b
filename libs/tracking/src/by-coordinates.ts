import { at } from '@linepulse/base';
import { metresBetween } from '@linepulse/geo';
import { MINUTE, type TripInstance, type Vehicle } from '@linepulse/model';
import { findCall } from '@linepulse/timetable';
import { BAY_METRES, TERMINUS_METRES } from './geometry/route.ts';
import { goesAgain } from './matching/costs.ts';
import { weigh, weighAgain } from './matching/hypotheses.ts';
import { inferTrip } from './matching/inferring.ts';
import { isOldestDue, settleOldest } from './matching/settling.ts';
import { delayAt, delayAtCall, placeOn, spotAt } from './place.ts';
import { type Anchor, type Fix, type KnownRun, lastFixOf, runOf, type Track } from './state.ts';
import type { Step } from './step.ts';
import type { CallTimes } from './timing/crossings.ts';
import { learnSpeed, paceOf, speedOf } from './timing/driving.ts';
import { advance, isInYard, join, leftOpen, STILL_METRES } from './timing/progress.ts';

const MAX_RUNS = 3;
/** A run that is not being driven is forgotten so long after it was last named. */
const FORGET_RUN_SECONDS = 2 * MINUTE;
/** A vehicle runs a trip once it has driven this far on it. */
const RUNNING_METRES = 100;
/** A stop status is clearly wrong if the vehicle is this far from where it says. */
const CONTRADICTION_METRES = 150;
const MAX_CONTRADICTIONS = 10;
const BESIDE_ROUTE_METRES = 30;

function tell(step: Step, track: Track, run: KnownRun, times: CallTimes[]): void {
  if (times.length === 0) return;
  const { stopIds, sequences } = run.course.plan.planned.pattern;
  const noticedAt = track.progress?.lap ?? null;
  const calls = times.map(({ call, arrival, departure }) => {
    return { call, stop: at(stopIds, call), sequence: at(sequences, call), noticedAt, arrival, departure };
  });
  step.tell(track, run, calls);
}

function closeRun(step: Step, track: Track, next: Parameters<typeof leftOpen>[3], until = Infinity): void {
  const run = runOf(track, track.progress?.run);
  if (!run || !track.progress) return;
  const open = leftOpen(run.course.route, track.progress, paceOf(track), next);
  tell(
    step,
    track,
    run,
    open.filter(({ arrival }) => (arrival?.time ?? until) <= until),
  );
}

/** A fix off the route shows a detour, unless the vehicle could not have been there. */
function noteStray(step: Step, track: Track, fix: Fix, before: Fix | null): void {
  const { progress } = track;
  const route = runOf(track, progress?.run)?.course.route;
  if (!progress || !route || progress.hasStrayed) return;
  const neighbours = [before, track.fixes[0]].flatMap((other) => other ?? []);
  const metres = neighbours.reduce((sum, other) => sum + metresBetween(other, fix), 0);
  const seconds = neighbours.reduce((sum, other) => sum + Math.abs(other.time - fix.time), 0);
  const isAlone = Boolean(track.hypotheses[0]?.path[0]);
  const isOnRoute = route.feetOf(fix).some(({ offMetres }) => offMetres <= BAY_METRES);
  if (isAlone && (isOnRoute || progress.call === 0 || metres > 1.5 * speedOf(track.driving) * seconds)) return;
  // Many routes end in a yard that the shape leaves out.
  if (!isAlone && progress.call === route.lastCall) closeRun(step, track, { fix, metresOn: 0 });
  progress.hasStrayed = true;
}

/** A fix beside the route, just before the vehicle is off it, is already part of the detour. */
function isTurningOff({ hypotheses }: Track, { course: { route } }: KnownRun, { metres }: Anchor, fix: Fix): boolean {
  const { path } = at(hypotheses, 0);
  if (path[0] !== null || path[1] || metres <= route.originEnd || metres >= route.end - TERMINUS_METRES) return false;
  return route.feetOf(fix).every(({ offMetres }) => offMetres > BESIDE_ROUTE_METRES);
}

function settle(step: Step, track: Track): void {
  const { settled: before, root } = track;
  const fix = at(track.fixes, 0);
  const anchor = settleOldest(track);
  const run = runOf(track, anchor?.run);
  if (!anchor || !run) {
    noteStray(step, track, fix, before);
    return;
  }
  const { route } = run.course;
  const isSameRun = track.progress?.run === run.id;
  const hasGoneBack = root !== null && root.metres - anchor.metres > BAY_METRES && anchor.joinedAt === anchor.metres;
  // A vehicle that comes back from a yard to its origin has not made a detour.
  const isBackFromYard = track.progress?.hasStrayed && track.progress.call === 0;
  if (!track.progress || !isSameRun || hasGoneBack || isBackFromYard) {
    const isNewLap = goesAgain(run) && (track.progress?.call ?? 0) >= route.lastCall;
    if (!isSameRun || isNewLap) closeRun(step, track, { fix, metresOn: Math.max(0, anchor.metres - route.start) });
    track.progress = join(
      route,
      anchor,
      fix,
      before,
      isNewLap ? fix.time : isSameRun ? (track.progress?.lap ?? null) : null,
    );
  }
  if (isTurningOff(track, run, anchor, fix)) track.progress.hasStrayed = true;
  tell(step, track, run, advance(route, track.progress, anchor, fix, track));
}

function runNamed(step: Step, track: Track, trip: TripInstance, isInferred: boolean, time: number) {
  const known = track.runs.find((run) => run.trip.key === trip.key && run.trip.timetableId === trip.timetableId);
  if (known) return runOf(track, known.id);
  const course = step.courseOf(trip);
  if (!course) return undefined;
  const id = Math.max(track.root?.run ?? 0, ...track.runs.map((run) => run.id)) + 1;
  const run = { id, trip: { ...trip }, isInferred, namedAt: time, course };
  if (track.runs.length >= MAX_RUNS) track.runs.splice(track.runs[0]?.id === track.root?.run ? 1 : 0, 1);
  track.runs.push(run);
  weighAgain(track);
  return run;
}

/** A guess holds for as long as the vehicle drives on along it. One that names trips is on none when it names none. */
function runInferred(step: Step, track: Track, line: string | null, fix: Fix) {
  const [timetable] = step.timetables.inUse;
  if (line === null || !timetable || track.runs.some(({ isInferred }) => !isInferred)) return undefined;
  const { anchor, path } = at(track.hypotheses, 0);
  const run = runOf(track, anchor?.run);
  const isOver = !run || !anchor || anchor.metres >= run.course.route.end - BAY_METRES;
  if (!isOver && run.trip.line === line && path.at(-1) !== null) return run;
  const trip = inferTrip(step.state, timetable, line, track, fix);
  return trip ? runNamed(step, track, trip, true, fix.time) : isOver || run.trip.line !== line ? undefined : run;
}

function checkStatus(track: Track, { course: { route } }: KnownRun, fix: Fix, metres: number): void {
  if (fix.call === null) return;
  const from = route.metresOf(fix.isStopped ? fix.call : Math.max(0, fix.call - 1));
  const isWrong = metres < from - CONTRADICTION_METRES || metres > route.metresOf(fix.call) + CONTRADICTION_METRES;
  countContradiction(track, isWrong);
}

function countContradiction(track: Track, isWrong: boolean): void {
  track.contradictions = Math.max(0, Math.min(MAX_CONTRADICTIONS, track.contradictions + (isWrong ? 2 : -0.5)));
}

function showPlace(step: Step, track: Track, run: KnownRun, anchor: Anchor, before: Anchor | null | undefined): void {
  const { plan, route } = run.course;
  const { metres, time } = anchor;
  const isWaiting = metres <= route.originEnd && (!before || metres - before.metres <= STILL_METRES);
  const hasArrived = track.progress?.run === run.id && track.progress.call > route.lastCall && isInYard(route, metres);
  const spot = isWaiting ? { call: 0, isAt: true } : spotAt(route, hasArrived ? route.end : metres);
  const delay = isWaiting ? delayAtCall(plan, 0, time) : delayAt(run.course, metres, time);
  const place = placeOn(plan, run, spot, { vehicleId: track.vehicleId, time, metres, delay });
  const isRunning = metres > route.originEnd && metres - anchor.joinedAt >= RUNNING_METRES;
  step.claim(track, run.trip.key, { reached: spot.call, isRunning, place });
}

function lookUpCourses(step: Step, track: Track): void {
  for (const run of track.runs) {
    if (!run.course || !step.timetables.inUse.includes(run.course.plan.timetable)) run.course = step.courseOf(run.trip);
  }
}

/** Follows a vehicle by a fix with coordinates. False if it names a trip that has no route to follow. */
export function followCoordinates(step: Step, track: Track, vehicle: Vehicle, lat: number, lon: number): boolean {
  const { time } = track;
  const { trip, speed, bearing, stop, stopSequence: sequence, stopStatus } = vehicle;
  const fix: Fix = { time, lat, lon, speed, bearing, run: null, call: null, isStopped: false };
  lookUpCourses(step, track);
  const named = trip ? runNamed(step, track, trip, false, time) : runInferred(step, track, vehicle.line, fix);
  if (!named && track.runs.length === 0 && (trip || step.timetables.inUse.length === 0)) return !trip;
  if (named) {
    const near = named.course.route.callBehind(track.hypotheses[0]?.anchor?.metres ?? 0);
    fix.run = named.id;
    if ((stop ?? sequence) !== null)
      fix.call = findCall(named.course.plan, { stop, sequence }, (call) => Math.abs(call - near - 0.5));
    fix.isStopped = stopStatus === 'stopped';
    named.namedAt = time;
  }
  weigh(track, fix, lastFixOf(track));
  track.fixes.push(fix);

  const { path } = at(track.hypotheses, 0);
  const anchor = path[path.length - 1];
  const before = path.length > 1 ? path[path.length - 2] : track.root;
  const run = runOf(track, anchor?.run);
  if (run && anchor) {
    if (before?.run === run.id) learnSpeed(track, run.course.route, before, anchor);
    if (run === named && stopStatus !== null) checkStatus(track, run, fix, anchor.metres);
    showPlace(step, track, run, anchor, before?.run === run.id ? before : null);
  } else if (fix.isStopped && fix.call) countContradiction(track, true);

  while (isOldestDue(track)) settle(step, track);
  if (track.runs.length > 1) {
    const isDriven = (id: number) =>
      id === track.root?.run ||
      track.hypotheses.some(({ anchor }) => anchor?.run === id) ||
      path.some((one) => one?.run === id);
    track.runs = track.runs.filter(({ id, namedAt }) => time - namedAt < FORGET_RUN_SECONDS || isDriven(id));
  }
  return named !== undefined || !trip;
}

/**
 * Settles every fix by the best hypothesis, and tells what is open. If the vehicle is heard again, it carries on.
 *
 * @param until no arrival is reckoned after this time
 */
export function closeCoordinates(step: Step, track: Track, until: number): void {
  lookUpCourses(step, track);
  while (track.fixes.length > 0) settle(step, track);
  if (!track.progress?.hasStrayed || track.progress.isAt) closeRun(step, track, null, until);
}
