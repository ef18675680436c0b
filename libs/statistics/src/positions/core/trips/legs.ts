import { type LatLon, metresBetween } from '@linepulse/geo';
import { MINUTE } from '@linepulse/model';
import { type Mark, markOf, moveMark, type Point } from './jumps.ts';

/** A standing vehicle's positions wander by less than this. */
const JITTER_METRES = 25;
/** Shuffling between the stands of a terminus goes no further than this. */
const TERMINUS_METRES = 150;
/** A longer halt is a layover or a breakdown, not traffic. */
const LONGEST_HALT_SECONDS = 5 * MINUTE;
/** A vehicle that is heard for no longer than this has been glimpsed, as in a short recording of a whole fleet. */
const GLIMPSE_SECONDS = 15;

/** A straight stretch of a trip, or a halt on it. */
export interface Leg {
  from: LatLon;
  to: LatLon;
  start: number;
  end: number;
  delay: number | null;
}

export interface Odometer {
  /** Where the trip was first seen, until the vehicle has left that place. */
  origin: LatLon | null;
  /** Where the vehicle last arrived, and when. */
  anchor: Mark;
  /** When it was first heard, if that was in mid-trip and only a moment ago. */
  glimpsedAt: number | null;
}

/**
 * Adds the legs that a new point completes. A halt counts only once the vehicle drives on in the same trip, which
 * leaves out the layover at its end; the one at its start is left out by place.
 */
export function measure(odometer: Odometer, before: Point, point: Point, legs: Leg[]): void {
  const { origin, glimpsedAt } = odometer;
  if (glimpsedAt !== null && point.time - glimpsedAt > GLIMPSE_SECONDS) odometer.glimpsedAt = null;
  if (!point.gap && metresBetween(odometer.anchor, point) < JITTER_METRES) return;
  const from = markOf(odometer.anchor);
  moveMark(odometer.anchor, point);
  if (origin && metresBetween(origin, point) > TERMINUS_METRES) odometer.origin = null;
  if (origin || point.gap || before.time - from.time > LONGEST_HALT_SECONDS) return;
  if (before.time > from.time) legs.push({ from, to: from, start: from.time, end: before.time, delay: before.delay });
  legs.push({ from, to: markOf(point), start: before.time, end: point.time, delay: point.delay });
}

/** What is left to count of a glimpse. In so short a time only the fastest complete a leg, and they are not typical. */
export function closeGlimpse(odometer: Odometer, last: Point): Leg[] {
  const { anchor } = odometer;
  odometer.glimpsedAt = null;
  odometer.anchor = markOf(last);
  if (last.time <= anchor.time) return [];
  return [{ from: anchor, to: markOf(last), start: anchor.time, end: last.time, delay: last.delay }];
}
