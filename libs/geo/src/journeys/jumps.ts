import { MINUTE } from '@linepulse/model';
import { metresBetween } from '../geometry.ts';
import type { Fix } from '../positions/position.ts';

// In metres a second.
const ORDINARY_SPEED = 25;
const FASTEST_SUDDEN_SPEED = 45;
const FASTEST_SPEED = 100;
/** How much faster than on the step before or after it a vehicle can credibly be. */
const SPEED_RATIO = 1.5;
const GPS_ERROR_METRES = 20;
/** Over a longer silence, a straight line says little about the way taken. */
export const LONGEST_STEP_SECONDS = 3 * MINUTE;

/** A fix that is believed. */
export interface Point extends Fix {
  /** Nothing is known of the way from the point before: this is the first, or follows a silence or a jump. */
  gap: boolean;
}

// Spelt out here and in `follow`, since spreading a fix took most of the time spent on it.
export const pointOf = ({ time, lat, lon, bearing, delay }: Fix, speed: number | null, gap: boolean): Point => ({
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
  doubted: Fix | null;
}

const leastSpeed = (from: Fix, to: Fix): number =>
  Math.max(0, metresBetween(from, to) - GPS_ERROR_METRES) / (to.time - from.time);

const limitBeside = (speed: number, least: number): number =>
  Math.min(FASTEST_SPEED, Math.max(least, speed * SPEED_RATIO));

/**
 * Takes a fix that is later than all before it, and gives the points that can now be believed. A vehicle that leaps
 * away and comes back never left. One that stays where it leapt to is there, but did not drive there.
 */
export function believe(course: Course, fix: Fix): Point[] {
  const { last, doubted } = course;
  const points: Point[] = [];
  course.doubted = null;
  if (doubted && metresBetween(doubted, fix) < metresBetween(last, fix)) {
    const onward = leastSpeed(doubted, fix);
    if (onward <= FASTEST_SPEED) {
      points.push(moveTo(course, doubted, leastSpeed(last, doubted) > limitBeside(onward, FASTEST_SUDDEN_SPEED)));
      course.speed = onward;
    }
  }
  if (leastSpeed(course.last, fix) > limitBeside(course.speed, ORDINARY_SPEED)) course.doubted = fix;
  else points.push(moveTo(course, fix, false));
  return points;
}

function moveTo(course: Course, fix: Fix, isJump: boolean): Point {
  const seconds = fix.time - course.last.time;
  const gap = isJump || seconds > LONGEST_STEP_SECONDS;
  course.speed = gap ? 0 : Math.round((metresBetween(course.last, fix) / seconds) * 100) / 100;
  course.last = pointOf(fix, fix.speed ?? (gap ? null : course.speed), gap);
  return course.last;
}
