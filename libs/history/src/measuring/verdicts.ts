import { at } from '@linepulse/base';
import { HOUR, MINUTE } from '@linepulse/model';
import type { Coverage } from '@linepulse/observing';
import { servesRiders } from '@linepulse/timetable';
import {
  type Course,
  type DayTrip,
  delayAt,
  expectedTimes,
  isLastCall,
  leavingTime,
  plannedArrival,
  plannedDeparture,
} from './day-trip.ts';

/** What became of a call. `untimed` is for one with no planned time, which only shows where a trip went. */
export const OUTCOMES = [
  'observed',
  'cancelled',
  'skipped',
  'missed',
  'unwatched',
  'upcoming',
  'untimed',
  'deleted',
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const TRIP_VERDICTS = [
  'observed',
  'listed',
  'cancelled',
  'never-seen',
  'by-frequency',
  'extra',
  'extra-cancelled',
  'deleted',
] as const;
export type TripVerdict = (typeof TRIP_VERDICTS)[number];

/** On one call, before any limit is applied. */
export interface Verdict {
  outcome: Outcome;
  /** Decides the hour that it counts in. */
  time: number;
  delay: number | null;
  isTimepoint: boolean;
}

/** A call counts as missed only if it was watched for this long before and after it was expected. */
const MARGINS = {
  observed: { before: MINUTE, after: MINUTE },
  cancelled: { before: 0, after: 0 },
  // Nothing tells how late these are.
  listed: { before: MINUTE, after: 5 * MINUTE },
  'never-seen': { before: MINUTE, after: 5 * MINUTE },
} as const;

/** Beyond this, a trip that was seen before the timetable came has been laid on the wrong trip. */
const MAX_DELAY_SECONDS = 6 * HOUR;

function outcomeOfUnseen(
  { status, skippedCalls }: DayTrip,
  call: number,
  time: number,
  coverage: Coverage,
  now: number,
): Outcome {
  if (status === 'deleted') return 'deleted';
  const isSkipped = skippedCalls.includes(call);
  const { before, after } = MARGINS[isSkipped ? 'cancelled' : status];
  if (!coverage.holds(time - before, time + after)) return time + after + MINUTE > now ? 'upcoming' : 'unwatched';
  return status === 'cancelled' ? 'cancelled' : isSkipped ? 'skipped' : 'missed';
}

function timedVerdicts(dayTrip: DayTrip, course: Course, coverage: Coverage, now: number): (Verdict | null)[] {
  const { pattern } = course.trip;
  const hasTimepoints = pattern.timings.includes('exact');
  let expected: number[] | undefined;
  return pattern.timings.map((timing, call) => {
    if (timing === 'interpolated' || !servesRiders(pattern, call)) return null;
    const time = isLastCall(dayTrip, call) ? plannedArrival(course, call) : plannedDeparture(course, call);
    const isTimepoint = timing === 'exact' || !hasTimepoints;
    const delay = delayAt(dayTrip, call);
    if (delay !== null && Math.abs(delay) <= MAX_DELAY_SECONDS)
      return { outcome: 'observed', time, delay, isTimepoint };
    expected ??= expectedTimes(dayTrip, course);
    const outcome = outcomeOfUnseen(dayTrip, call, at(expected, call), coverage, now);
    return { outcome, time, delay: null, isTimepoint };
  });
}

function untimedVerdicts(dayTrip: DayTrip, coverage: Coverage): (Verdict | null)[] {
  const { before, after } = MARGINS['never-seen'];
  const isNeverSeen = dayTrip.status === 'never-seen';
  if (isNeverSeen && !coverage.holds(dayTrip.time - before, dayTrip.time + after)) return dayTrip.stops.map(() => null);
  const times = dayTrip.stops.map((_, call) => (isNeverSeen ? dayTrip.time : leavingTime(dayTrip, call)));
  if (!times.some((time) => time !== null)) times.push(dayTrip.time);
  return times.map((time) => (time === null ? null : { outcome: 'untimed', time, delay: null, isTimepoint: true }));
}

/**
 * One for each call, and null where it does not count. A trip that was seen at no stop, and has no times, gets one
 * more, at no stop, so that the trip itself counts.
 *
 * @param now tells the calls that are still to come from those that passed unwatched
 */
export const verdictsOn = (dayTrip: DayTrip, coverage: Coverage, now: number): (Verdict | null)[] =>
  dayTrip.course?.isTimed ? timedVerdicts(dayTrip, dayTrip.course, coverage, now) : untimedVerdicts(dayTrip, coverage);

export function verdictOnTrip({ course, slot, status }: DayTrip): TripVerdict {
  if (status === 'deleted') return status;
  if (!course && slot === null) return status === 'cancelled' ? 'extra-cancelled' : 'extra';
  return course?.isTimed === false && status === 'observed' ? 'by-frequency' : status;
}
