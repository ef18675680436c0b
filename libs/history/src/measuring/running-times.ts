import { at, range } from '@linepulse/base';
import type { Coverage } from '@linepulse/observing';
import { type DayTrip, delayAt, leavingTime, plannedArrival, plannedDeparture } from './day-trip.ts';

export const STRETCH_KINDS = ['stops', 'timepoints', 'ends'] as const;
export type StretchKind = (typeof STRETCH_KINDS)[number];

/** From leaving one stop to reaching a later one. */
export interface Run {
  toStation: string;
  seconds: number;
  metres: number | null;
  planned: number | null;
  /** How much the delay grew, so it includes the stop at the far end. */
  lost: number | null;
  /** Whether a planned time at either end was left blank in the timetable. */
  isInterpolated: boolean;
}

/** The calls at which stretches begin and end. Without a plan, a trip has no known timepoints or ends. */
function boundsOf({ course, stops }: DayTrip, kind: StretchKind): number[] {
  const calls = range(stops.length);
  if (kind === 'stops') return calls;
  if (!course) return [];
  if (kind === 'ends') return course.mayGoOn || calls.length < 2 ? [] : [0, calls.length - 1];
  const { timings } = course.trip.pattern;
  const timing = timings.includes('exact') ? 'exact' : 'approximate';
  return calls.filter((call) => timings[call] === timing);
}

function runBetween(dayTrip: DayTrip, from: number, to: number, metres: number[] | null, coverage: Coverage) {
  const { course, stops, arrivals, departures } = dayTrip;
  const left = leavingTime(dayTrip, from);
  const came = arrivals[to] ?? departures[to] ?? null;
  // Without a plan, two visits on either side of an outage need not be neighbours.
  if (left === null || came === null || came < left || (!course && !coverage.holds(left, came))) return undefined;
  const run: Run = {
    toStation: at(stops, to).station,
    seconds: came - left,
    metres: metres && Math.round(at(metres, to) - at(metres, from)),
    planned: null,
    lost: null,
    isInterpolated: false,
  };
  if (!course) return run;
  // Where one time stands in for the other, so does its planned time.
  const dueToLeave = (departures[from] === null ? plannedArrival : plannedDeparture)(course, from);
  const dueToCome = (arrivals[to] === null ? plannedDeparture : plannedArrival)(course, to);
  const { timings } = course.trip.pattern;
  run.planned = dueToCome - dueToLeave;
  run.lost = (delayAt(dayTrip, to) ?? (arrivals[to] ?? dueToCome) - dueToCome) - (delayAt(dayTrip, from) ?? 0);
  run.isInterpolated = timings[from] === 'interpolated' || timings[to] === 'interpolated';
  return run;
}

/** A trip's runs of one kind, by the call at which each begins. */
export function runsOf(dayTrip: DayTrip, kind: StretchKind, metres: number[] | null, coverage: Coverage) {
  const runs = new Array<Run | undefined>(dayTrip.stops.length);
  const bounds = boundsOf(dayTrip, kind);
  for (const [index, to] of bounds.slice(1).entries()) {
    runs[at(bounds, index)] = runBetween(dayTrip, at(bounds, index), to, metres, coverage);
  }
  return runs;
}
