import { at, range } from '@linepulse/base';
import { metresBetween } from '@linepulse/geo';
import type { TripInstance, Vehicle } from '@linepulse/model';
import { findCall, lastCallOf, misfitInTime, type Plan, planOf, secondsAt, stationOf } from '@linepulse/timetable';
import { delayAtCall, placeOn } from './place.ts';
import type { Crossing, MadeCall } from './results.ts';
import type { NamedProgress, Track } from './state.ts';
import type { Step } from './step.ts';
import { CLOSE_SECONDS, crossingAt, MAX_GAP_SECONDS, USUAL_SPEED } from './timing/driving.ts';

/** No vehicle makes calls more quickly than this. */
const LEAST_SECONDS_A_STOP = 10;

function secondsBetween(a: NamedProgress, b: NamedProgress): number | null {
  if (a.lon === null || a.lat === null || b.lon === null || b.lat === null) return null;
  return metresBetween({ lat: a.lat, lon: a.lon }, { lat: b.lat, lon: b.lon }) / USUAL_SPEED;
}

type Name = Pick<MadeCall, 'call' | 'stop' | 'sequence' | 'noticedAt'>;

function madeCall({ call, stop, sequence, noticedAt }: Name, arrival: Crossing | null, departure: Crossing | null) {
  return (stop ?? sequence) === null ? [] : [{ call, stop, sequence, noticedAt, arrival, departure }];
}

function nameInPlan({ planned: { pattern } }: Plan, call: number, noticedAt: number | null): Name {
  return { call, stop: at(pattern.stopIds, call), sequence: at(pattern.sequences, call), noticedAt };
}

function read(plan: Plan | null, trip: TripInstance, vehicle: Vehicle, time: number, from: NamedProgress | null) {
  const { stop, stopSequence: sequence, lat, lon } = vehicle;
  let isAt = (stop ?? sequence) !== null && vehicle.stopStatus === 'stopped';
  let name: Name = { call: null, stop, sequence, noticedAt: sequence === null ? time : null };
  if (plan) {
    const expected = from && from.call !== null ? from.call + (from.isAt && !isAt ? 0.5 : 0) : null;
    const misfit = expected === null ? misfitInTime(plan, plan.dayStart, time) : (n: number) => Math.abs(n - expected);
    const call = findCall(plan, name, misfit);
    if (call === null) return null;
    name = nameInPlan(plan, call, from?.noticedAt ?? null);
    isAt ||= call === 0;
  }
  const progress: NamedProgress = {
    ...name,
    trip,
    isAt,
    lat,
    lon,
    time,
    arrival: null,
    leftAt: null,
    isDoubted: false,
  };
  return progress;
}

/** Above 0 if the second is at a later call, below if at an earlier. */
function compare({ timetables }: Step, from: NamedProgress, to: NamedProgress): number {
  if (from.call !== null && to.call !== null) {
    const calls = to.call - from.call;
    return calls > 2 + (to.time - from.time) / LEAST_SECONDS_A_STOP ? -1 : calls;
  }
  if (from.stop !== null && to.stop !== null) {
    if (stationOf(from.stop, timetables) === stationOf(to.stop, timetables)) return 0;
    // Some feeds number whichever stop comes next 0 or 1.
    if ((to.sequence ?? 0) <= 1 && from.sequence === to.sequence) return 1;
  }
  return from.sequence === null || to.sequence === null ? 1 : to.sequence - from.sequence;
}

function stay(from: NamedProgress, to: NamedProgress): NamedProgress {
  // "In transit to" the stop where it stands is a flicker, or a name that lags.
  if (from.isAt && !to.isAt) return from;
  const seconds = to.time - from.time;
  const hasArrived = to.isAt && !from.isAt && seconds <= MAX_GAP_SECONDS;
  const arrival = hasArrived
    ? crossingAt(from.time + (secondsBetween(from, to) ?? seconds / 2), from.time, to.time)
    : from.arrival;
  return { ...to, noticedAt: from.noticedAt, leftAt: from.leftAt, arrival };
}

/** Spreads what has happened evenly between the two fixes. Without a plan, stops passed unnamed stay unknown. */
function leave(plan: Plan | null, from: NamedProgress, to: NamedProgress): MadeCall[] {
  const seconds = to.time - from.time;
  const measured = from.isAt && !to.isAt ? secondsBetween(from, to) : null;
  if (seconds > MAX_GAP_SECONDS && (measured ?? seconds) > CLOSE_SECONDS) return madeCall(from, from.arrival, null);
  const first = (from.call ?? 0) + 1;
  const between = plan ? range((to.call ?? 0) - first).map((n) => nameInPlan(plan, first + n, from.noticedAt)) : [];
  const share = seconds / (between.length + 2 + Number(to.isAt));
  const nth = (n: number) => crossingAt(from.time + n * share, from.time, to.time);
  const left = measured === null || between.length > 0 ? nth(1) : crossingAt(to.time - measured, from.time, to.time);
  if (to.isAt) to.arrival = nth(between.length + 2);
  to.leftAt = between.length > 0 ? nth(between.length + 1).time : left.time;
  return [
    ...madeCall(from, from.isAt ? from.arrival : left, left),
    ...between.flatMap((name, n) => madeCall(name, nth(n + 2), nth(n + 2))),
  ];
}

/** Between stops it is as late as it left the last, or later if it is overdue at the next. */
function delayOf(plan: Plan, call: number, { isAt, time, leftAt }: NamedProgress): number | null {
  const there = delayAtCall(plan, call, time);
  if (isAt || there === null || plan.dayStart === null) return there;
  if (leftAt === null) return there > 0 ? there : null;
  return Math.max(there, leftAt - plan.dayStart - secondsAt(plan.planned.departures, call - 1));
}

/** Follows a vehicle that has no coordinates, or no route to put them on, by the stops that it names. */
export function followNamedStops(step: Step, track: Track, vehicle: Vehicle, trip: TripInstance): void {
  const { time, vehicleId } = track;
  const plan = planOf(trip, step.timetables);
  const isSameTrip = track.named?.trip.key === trip.key && track.named.trip.timetableId === trip.timetableId;
  if (!isSameTrip) closeNamedStops(step, track, vehicle.stop);
  const from = isSameTrip ? track.named : null;
  const to = read(plan, from?.trip ?? { ...trip }, vehicle, time, from);
  track.named = from;
  if (!to || ((to.stop ?? to.sequence) === null && !from?.isAt)) return;

  const order = from ? compare(step, from, to) : 0;
  const calls = from && order > 0 ? leave(plan, from, to) : [];
  let now = from && order === 0 ? stay(from, to) : to;
  if (from && order < 0) {
    const isOver = plan !== null && from.call === lastCallOf(plan);
    const isNewLap = isOver && plan.dayStart === null && trip.startTime === null;
    if (isNewLap) closeNamedStops(step, track, vehicle.stop);
    // One stray name is ignored. After two it is the place believed that was wrong.
    if (isNewLap) to.noticedAt = time;
    else if (!from.isDoubted || (isOver && from.arrival)) now = { ...from, isDoubted: true };
  }
  track.named = now;

  const run = { trip: now.trip, isInferred: false };
  const { call, isAt } = now;
  const where = plan &&
    call !== null && { vehicleId, time, metres: null, delay: delayOf(plan, call, { ...now, time }) };
  const place = plan && where && call !== null ? placeOn(plan, run, { call, isAt }, where) : null;
  const isRunning = now.leftAt !== null || now.arrival !== null;
  step.claim(track, trip.key, { reached: call ?? now.sequence ?? now.noticedAt ?? 0, isRunning, place });
  if (place?.isFinished && now.arrival?.by === time) calls.push(...madeCall(now, now.arrival, null));
  step.tell(track, run, calls);
}

/** @param nextStop the stop that it names on its next trip */
export function closeNamedStops(step: Step, track: Track, nextStop: string | null): void {
  const { named, time } = track;
  if (!named) return;
  const station = (stop: string | null) => stop && stationOf(stop, step.timetables);
  const isThere = nextStop !== null && station(named.stop) === station(nextStop);
  const hasArrived = !named.isAt && isThere && time - named.time <= MAX_GAP_SECONDS;
  const arrival = hasArrived ? crossingAt((named.time + time) / 2, named.time, time) : named.arrival;
  step.tell(track, { trip: named.trip, isInferred: false }, madeCall(named, arrival, null));
}
