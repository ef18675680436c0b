import { at } from '@linepulse/base';
import { HOUR, MINUTE } from '@linepulse/model';
import type { Coverage } from '@linepulse/statistics/visits';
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
import type { LineDay } from './line-day.ts';
import {
  Calls,
  LAST_STOP,
  type Outcome,
  type Scorecard,
  TIMEPOINT,
  type TripVerdict,
  WORDS_PER_CALL,
} from './scorecard.ts';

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

function addTimed(calls: Calls, dayTrip: DayTrip, course: Course, coverage: Coverage, now: number): void {
  const { pattern } = course.trip;
  const { timings } = pattern;
  const hasTimepoints = timings.includes('exact');
  let expected: number[] | undefined;
  for (let call = 0; call < timings.length; call++) {
    if (timings[call] === 'interpolated' || !servesRiders(pattern, call)) continue;
    const isLast = isLastCall(dayTrip, call);
    const { station } = at(dayTrip.stops, call);
    const time = isLast ? plannedArrival(course, call) : plannedDeparture(course, call);
    const flags = (timings[call] === 'exact' || !hasTimepoints ? TIMEPOINT : 0) | (isLast ? LAST_STOP : 0);
    const delay = delayAt(dayTrip, call);
    if (delay !== null && Math.abs(delay) <= MAX_DELAY_SECONDS) calls.add(station, time, 'observed', flags, delay);
    else {
      expected ??= expectedTimes(dayTrip, course);
      calls.add(station, time, outcomeOfUnseen(dayTrip, call, at(expected, call), coverage, now), flags);
    }
  }
}

function addUntimed(calls: Calls, dayTrip: DayTrip, coverage: Coverage): void {
  const { before, after } = MARGINS['never-seen'];
  const isNeverSeen = dayTrip.status === 'never-seen';
  if (isNeverSeen && !coverage.holds(dayTrip.time - before, dayTrip.time + after)) return;
  const countBefore = calls.count;
  for (const [call, { station }] of dayTrip.stops.entries()) {
    const time = isNeverSeen ? dayTrip.time : leavingTime(dayTrip, call);
    if (time !== null) calls.add(station, time, 'untimed', TIMEPOINT);
  }
  if (calls.count === countBefore) calls.add(null, dayTrip.time, 'untimed', TIMEPOINT);
}

function verdictOn({ course, slot, status }: DayTrip): TripVerdict {
  if (status === 'deleted') return status;
  if (!course && slot === null) return status === 'cancelled' ? 'extra-cancelled' : 'extra';
  return course?.isTimed === false && status === 'observed' ? 'by-frequency' : status;
}

/** @param now tells the calls that are still to come from those that passed unwatched */
export function scorecardOf(day: LineDay, now: number): Scorecard {
  const { date, line, agency, dayTrips, coverage } = day;
  const calls = new Calls(day);
  const trips = dayTrips.map((dayTrip): Scorecard['trips'][number] => {
    const countBefore = calls.count;
    if (dayTrip.course?.isTimed) addTimed(calls, dayTrip, dayTrip.course, coverage, now);
    else addUntimed(calls, dayTrip, coverage);
    return [dayTrip.direction, verdictOn(dayTrip), calls.count - countBefore];
  });
  return {
    date,
    line,
    agency,
    stations: [...calls.stations.keys()],
    trips,
    calls: calls.words.slice(0, WORDS_PER_CALL * calls.count),
  };
}
