import { metresBetween } from '@linepulse/geo';
import { MINUTE } from '@linepulse/model';
import type { Position } from '../fix.ts';

// In metres a second.
const ORDINARY_SPEED = 25;
const FASTEST_SUDDEN_SPEED = 45;
const FASTEST_SPEED = 100;
/** How much faster than on the step before or after it a vehicle can credibly be. */
const SPEED_RATIO = 1.5;
const GPS_ERROR_METRES = 20;
/** Over a longer silence, a straight line says little about the way taken. */
export const LONGEST_STEP_SECONDS = 3 * MINUTE;

/** What following a vehicle takes of a fix. */
export type Motion = Pick<Position, 'time' | 'lat' | 'lon' | 'speed' | 'bearing' | 'delay'>;

/** A place, and when a vehicle was there. */
export type Mark = Pick<Motion, 'lat' | 'lon' | 'time'>;

export const markOf = ({ lat, lon, time }: Mark): Mark => ({ lat, lon, time });

export function moveMark(mark: Mark, { lat, lon, time }: Mark): void {
  mark.lat = lat;
  mark.lon = lon;
  mark.time = time;
}

/** A fix that is believed. */
export interface Point extends Motion {
  /** Nothing is known of the way from the point before: this is the first, or follows a silence or a jump. */
  gap: boolean;
}

// Spelt out, since spreading a fix took most of the time spent on it.
export const pointOf = ({ time, lat, lon, bearing, delay }: Motion, speed: number | null, gap: boolean): Point => ({
  time,
  lat,
  lon,
  speed,
  bearing,
  delay,
  gap,
});

export interface Course {
  last: Point;
  /** On the step that ended at `last`. */
  speed: number;
  /** A surprising fix, waiting for the next one to bear it out or not. */
  doubted: Motion | null;
}

const leastSpeed = (from: Motion, to: Motion): number =>
  Math.max(0, metresBetween(from, to) - GPS_ERROR_METRES) / (to.time - from.time);

const limitBeside = (speed: number, least: number): number =>
  Math.min(FASTEST_SPEED, Math.max(least, speed * SPEED_RATIO));

/**
 * Takes a fix that is later than all before it, and gives the points that can now be believed. A vehicle that leaps
 * away and comes back never left. One that stays where it leapt to is there, but did not drive there.
 */
export function believe(course: Course, fix: Motion): Point[] {
  const borneOut = course.doubted && settleDoubt(course, course.doubted, fix);
  const isSurprising = leastSpeed(course.last, fix) > limitBeside(course.speed, ORDINARY_SPEED);
  course.doubted = isSurprising ? fix : null;
  const points = isSurprising ? [] : [moveTo(course, fix, false)];
  return borneOut ? [borneOut, ...points] : points;
}

function settleDoubt(course: Course, doubted: Motion, next: Motion): Point | null {
  const onward = leastSpeed(doubted, next);
  if (metresBetween(doubted, next) >= metresBetween(course.last, next) || onward > FASTEST_SPEED) return null;
  const point = moveTo(course, doubted, leastSpeed(course.last, doubted) > limitBeside(onward, FASTEST_SUDDEN_SPEED));
  course.speed = onward;
  return point;
}

function moveTo(course: Course, fix: Motion, isJump: boolean): Point {
  const seconds = fix.time - course.last.time;
  const gap = isJump || seconds > LONGEST_STEP_SECONDS;
  course.speed = gap ? 0 : Math.round((metresBetween(course.last, fix) / seconds) * 100) / 100;
  const { last } = course;
  last.time = fix.time;
  last.lat = fix.lat;
  last.lon = fix.lon;
  last.speed = fix.speed ?? (gap ? null : course.speed);
  last.bearing = fix.bearing;
  last.delay = fix.delay;
  last.gap = gap;
  return pointOf(fix, last.speed, gap);
}
