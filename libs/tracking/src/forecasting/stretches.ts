// What vehicles have lately done between neighbouring stops. All lines that share a stretch learn from one another.

import { AS_IS, at, fields, getOrCreate, Records } from '@linepulse/base';
import { DAY, HOUR, MINUTE } from '@linepulse/model';
import { type Pattern, type Plan, secondsAt } from '@linepulse/timetable';
import type { TrackedPassage } from '../results.ts';

/** A recent observation counts half as much after this long. */
const HALF_LIFE_SECONDS = 30 * MINUTE;
/** How many observations an assumption is worth: the plan against what is usual, and that against what is recent. */
const WEIGHT_OF = { plan: 1.5, usual: 1, hold: 2 };
/** An observation counts as no further than this from what is usual, or for driving this and the planned time. */
const REACH_SECONDS = 90;
/** Only a vehicle with more of a lead than this shows whether early ones wait. */
const EARLY_SECONDS = 30;
/** So many of the newest observations make what is usual, on a stretch that has more. */
const USUAL_COUNT = 50;
/** Until a stop shows otherwise, early vehicles wait out this share of their lead there. */
const ASSUMED_HOLD = { timepoint: 0.5, other: 0.1 };
/** Unless an origin shows otherwise, a vehicle leaves it this long after it is due and ready. */
export const START_SECONDS = 30;
const FORGET_AFTER_SECONDS = 30 * DAY;

/** From leaving one stop to leaving the next. Seconds are beyond the plan, which holds the time of day. */
export interface Stretch {
  learntAt: number;
  /** Means of the driving time, each with the weight of its observations at `learntAt`. */
  recent: number;
  recentWeight: number;
  usual: number;
  usualWeight: number;
  /** At its end, of vehicles that were not early. */
  dwell: number;
  dwellWeight: number;
  /** The share of their lead that early vehicles waited out there. */
  hold: number;
  holdWeight: number;
}

/** The stop that a vehicle last left. */
type Leg = [tripKey: string, call: number, leftAt: number];

const STRETCH = fields<Stretch>({
  learntAt: AS_IS,
  recent: AS_IS,
  recentWeight: AS_IS,
  usual: AS_IS,
  usualWeight: AS_IS,
  dwell: AS_IS,
  dwellWeight: AS_IS,
  hold: AS_IS,
  holdWeight: AS_IS,
});

/** One feed's tables. They are stored under these names. */
export const newForecastState = () => ({
  stretches: new Records(STRETCH),
  /** By vehicle. */
  legs: new Records<Leg>(),
});
export type ForecastState = ReturnType<typeof newForecastState>;

const keysOfPatterns = new WeakMap<Pattern, string[]>();

/** For each call, the key of the stretch that ends there. The first call's stands for the wait at the origin. */
function stretchKeysOf(pattern: Pattern): string[] {
  const known = keysOfPatterns.get(pattern);
  if (known) return known;
  const keys = pattern.stopIds.map((stop, call) => JSON.stringify([pattern.stopIds[call - 1] ?? null, stop]));
  keysOfPatterns.set(pattern, keys);
  return keys;
}

const faded = (weight: number, seconds: number): number => weight * 2 ** (-Math.max(0, seconds) / HALF_LIFE_SECONDS);

/** Short numbers, as thousands are stored at a time. */
const brief = (value: number): number => Math.round(value * 100) / 100;

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

/** How much longer than planned the stretch takes to drive now. With few observations, it stays near the plan. */
function extraDrivingOf(stretch: Stretch | undefined, time: number): number {
  if (!stretch) return 0;
  const usual = (stretch.usual * stretch.usualWeight) / (stretch.usualWeight + WEIGHT_OF.plan);
  const recentWeight = faded(stretch.recentWeight, time - stretch.learntAt);
  return (stretch.recent * recentWeight + usual * WEIGHT_OF.usual) / (recentWeight + WEIGHT_OF.usual);
}

const extraDwellOf = (stretch: Stretch | undefined, assumed = 0): number =>
  stretch
    ? (stretch.dwell * stretch.dwellWeight + assumed * WEIGHT_OF.plan) / (stretch.dwellWeight + WEIGHT_OF.plan)
    : assumed;

/** @param assumed what holds until vehicles show otherwise */
const holdOf = (stretch: Stretch | undefined, assumed: number): number =>
  stretch
    ? (stretch.hold * stretch.holdWeight + assumed * WEIGHT_OF.hold) / (stretch.holdWeight + WEIGHT_OF.hold)
    : assumed;

/** For each call of a pattern, what a vehicle will add to the plan on its way there and at the stop. */
type Expected = Record<'extraDriving' | 'extraDwell' | 'hold', number[]>;

/** What has been learnt, as it stands at one time. It is worked out once for all the vehicles of a pattern. */
export class Outlook {
  readonly #ofPatterns = new Map<Pattern, Expected>();

  constructor(
    private readonly state: ForecastState,
    readonly now: number,
  ) {}

  of(pattern: Pattern): Expected {
    return getOrCreate(this.#ofPatterns, pattern, () => {
      const stretches = stretchKeysOf(pattern).map((key) => this.state.stretches.get(key));
      return {
        extraDriving: stretches.map((stretch) => extraDrivingOf(stretch, this.now)),
        extraDwell: stretches.map((stretch, call) => extraDwellOf(stretch, call === 0 ? START_SECONDS : 0)),
        hold: stretches.map((stretch, call) =>
          holdOf(stretch, pattern.timings[call] === 'exact' ? ASSUMED_HOLD.timepoint : ASSUMED_HOLD.other),
        ),
      };
    });
  }
}

function stretchAt({ stretches }: ForecastState, key: string, time: number): Stretch {
  const known = stretches.get(key);
  const stretch = known ?? {
    learntAt: time,
    recent: 0,
    recentWeight: 0,
    usual: 0,
    usualWeight: 0,
    dwell: 0,
    dwellWeight: 0,
    hold: 0,
    holdWeight: 0,
  };
  const age = time - stretch.learntAt;
  stretch.recentWeight = brief(faded(stretch.recentWeight, age));
  stretch.learntAt = Math.max(time, stretch.learntAt);
  if (known) stretches.touch(key);
  else stretches.set(key, stretch);
  return stretch;
}

const oneMore = (weight: number): number => brief(Math.min(weight + 1, USUAL_COUNT));
const meanWith = (mean: number, value: number, weight: number): number => brief(mean + (value - mean) / weight);

function noteDriving(stretch: Stretch, seconds: number): void {
  stretch.recentWeight = oneMore(stretch.recentWeight);
  stretch.recent = meanWith(stretch.recent, seconds, stretch.recentWeight);
  stretch.usualWeight = oneMore(stretch.usualWeight);
  stretch.usual = meanWith(stretch.usual, seconds, stretch.usualWeight);
}

function noteDwell(stretch: Stretch, seconds: number): void {
  stretch.dwellWeight = oneMore(stretch.dwellWeight);
  stretch.dwell = meanWith(stretch.dwell, seconds, stretch.dwellWeight);
}

function noteHold(stretch: Stretch, share: number): void {
  stretch.holdWeight = oneMore(stretch.holdWeight);
  stretch.hold = meanWith(stretch.hold, share, stretch.holdWeight);
}

/** Learns from the stops that a vehicle has made. One breakdown must not become the forecast, so far values are drawn in. */
export function learn(
  state: ForecastState,
  { planned, dayStart }: Plan,
  { trip, vehicleId, calls }: TrackedPassage,
): void {
  if (dayStart === null) return;
  const keys = stretchKeysOf(planned.pattern);
  for (const { call, arrival, departure } of calls) {
    const time = (departure ?? arrival)?.time;
    if (call === null || time === undefined) continue;
    const [plannedArrival, plannedDeparture] = [secondsAt(planned.arrivals, call), secondsAt(planned.departures, call)];
    const stretch = stretchAt(state, at(keys, call), time);
    const [tripKey, lastCall, leftAt = 0] = state.legs.get(vehicleId) ?? [];
    if (arrival && tripKey === trip.key && lastCall === call - 1) {
      const plannedSeconds = plannedArrival - secondsAt(planned.departures, lastCall);
      const reach = REACH_SECONDS + plannedSeconds;
      const extra = clamp(arrival.time - leftAt - plannedSeconds, stretch.usual - reach, stretch.usual + reach);
      noteDriving(stretch, extra);
    }
    if (!departure) continue;
    state.legs.set(vehicleId, [trip.key, call, departure.time]);
    const delay = departure.time - dayStart - plannedDeparture;
    if (call === 0 && Math.abs(delay) <= 5 * MINUTE) noteDwell(stretch, delay);
    if (call === 0 || !arrival) continue;
    const extra = departure.time - arrival.time - (plannedDeparture - plannedArrival);
    const lead = dayStart + plannedArrival - arrival.time - extraDwellOf(stretch);
    if (lead > EARLY_SECONDS) noteHold(stretch, clamp((extra - extraDwellOf(stretch)) / lead, 0, 1));
    else noteDwell(stretch, Math.min(extra, stretch.dwell + REACH_SECONDS));
  }
}

/** Lets go of what is too old to tell anything. It goes through both tables. */
export function forgetOld({ stretches, legs }: ForecastState, time: number): void {
  for (const [key, { learntAt }] of stretches) if (time - learntAt > FORGET_AFTER_SECONDS) stretches.delete(key);
  for (const [key, [, , leftAt]] of legs) if (time - leftAt > 3 * HOUR) legs.delete(key);
}
