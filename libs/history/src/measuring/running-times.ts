import { at, getOrCreate } from '@linepulse/base';
import { joinKey, localHour } from '@linepulse/model';
import { type DayTrip, delayAt, leavingTime, plannedArrival, plannedDeparture } from './day-trip.ts';
import { type Groups, ratio } from './groups.ts';
import type { LineDay } from './line-day.ts';

/** The runs between two neighbouring stops. */
export interface Segment {
  fromStation: string;
  toStation: string;
  observed: number[];
  plannedCount: number;
  plannedSum: number;
  lostSum: number;
  /** Whether a planned time at either end was left blank in the timetable. */
  isInterpolated: boolean;
}

export type Segments = Map<string, Segment>;

function addRun(segment: Segment, dayTrip: DayTrip, call: number, seconds: number): void {
  const { course, arrivals, departures } = dayTrip;
  segment.observed.push(seconds);
  if (!course) return;
  // Where one time stands in for the other, so does its planned time.
  const left = (departures[call - 1] === null ? plannedArrival : plannedDeparture)(course, call - 1);
  const came = (arrivals[call] === null ? plannedDeparture : plannedArrival)(course, call);
  segment.plannedCount++;
  segment.plannedSum += came - left;
  segment.lostSum += (delayAt(dayTrip, call) ?? (arrivals[call] ?? came) - came) - (delayAt(dayTrip, call - 1) ?? 0);
  segment.isInterpolated ||= course.trip.pattern.timings.slice(call - 1, call + 1).includes('interpolated');
}

export function tallyRunningTimes(
  groups: Groups<Segments>,
  { dayTrips, agency, line, date, timeZone, coverage }: LineDay,
) {
  for (const dayTrip of dayTrips) {
    const { direction, stops, course } = dayTrip;
    for (let call = 1; call < stops.length; call++) {
      const left = leavingTime(dayTrip, call - 1);
      const came = dayTrip.arrivals[call] ?? dayTrip.departures[call] ?? null;
      // Without a plan, two visits on either side of an outage need not be neighbours.
      if (left === null || came === null || came < left || (!course && !coverage.holds(left, came))) continue;
      const [fromStation, toStation] = [at(stops, call - 1).station, at(stops, call).station];
      const segments = groups.at({
        agency,
        line,
        direction,
        station: fromStation,
        hour: localHour(left, timeZone),
        day: date,
      });
      if (!segments) continue;
      const segment = getOrCreate(segments, joinKey(fromStation, toStation), () => {
        return {
          fromStation,
          toStation,
          observed: [],
          plannedCount: 0,
          plannedSum: 0,
          lostSum: 0,
          isInterpolated: false,
        };
      });
      addRun(segment, dayTrip, call, came - left);
    }
  }
}

/** In seconds. `lost` is how much the delay grows, so it includes the stop at the far end. */
export function runningTimeOf({ observed, plannedCount, plannedSum, lostSum, isInterpolated }: Segment) {
  const sorted = observed.toSorted((a, b) => a - b);
  const percentile = (percent: number) => at(sorted, Math.ceil((percent * sorted.length) / 100) - 1);
  const sum = sorted.reduce((total, seconds) => total + seconds, 0);
  return {
    count: sorted.length,
    planned: ratio(plannedSum, plannedCount, 1),
    mean: ratio(sum, sorted.length, 1),
    p50: percentile(50),
    p90: percentile(90),
    lost: ratio(lostSum, plannedCount, 1),
    interpolated: isInterpolated,
  };
}
