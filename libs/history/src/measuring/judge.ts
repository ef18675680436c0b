import { hashText } from '@linepulse/base';
import { headwaysOf } from './headways.ts';
import type { LineDay } from './line-day.ts';
import { verdictsOn } from './verdicts.ts';
import type { JudgedTrip } from './visit-rows.ts';

/** Every trip of a line's day, numbered on from `firstNumber`. */
export function judgeLine(day: LineDay, now: number, firstNumber: number): JudgedTrip[] {
  const headways = headwaysOf(day);
  return day.dayTrips.map((dayTrip, index) => ({
    day,
    dayTrip,
    number: firstNumber + index,
    verdicts: verdictsOn(dayTrip, day.coverage, now),
    headways: headways.get(dayTrip) ?? [],
  }));
}

/** For a trip whose own visits are as they were, this differs when its rows would. */
export function markOf({ day, dayTrip, verdicts, headways }: JudgedTrip): string {
  let hash = 0;
  const mix = (value: number) => {
    hash = Math.imul(hash ^ (hash >>> 15) ^ value, 0x2c1b3c6d) + 1;
  };
  for (const [call, verdict] of verdicts.entries()) {
    mix(verdict ? hashText(verdict.outcome) : 0);
    mix(headways[call]?.seconds ?? -1);
    for (const seconds of headways[call]?.planned ?? []) mix(seconds * 1000);
  }
  // Without a plan, running times rest on the watched time too.
  const watched = dayTrip.course ? [] : day.coverage.stretches;
  const lastTime = dayTrip.departures.at(-1) ?? dayTrip.arrivals.at(-1) ?? Number.POSITIVE_INFINITY;
  for (const [since, until] of watched) if (since <= lastTime) mix(since ^ Math.min(until, lastTime));
  return JSON.stringify([day.line, dayTrip.tripKey, dayTrip.tripId, dayTrip.course?.origin, hash]);
}
