import { at, getOrCreate, HOUR, localHour, MINUTE } from '@linepulse/model';
import {
  type Course,
  delayAt,
  expectedTimes,
  isLastCall,
  type Journey,
  leavingTime,
  plannedArrival,
  plannedDeparture,
} from './journey.ts';
import type { LineDay } from './line-day.ts';

/** What became of a call. The last is for one with no planned time, which only shows where a trip went. */
export const OUTCOMES = ['observed', 'cancelled', 'skipped', 'missed', 'unwatched', 'upcoming', 'untimed'] as const;
type Outcome = (typeof OUTCOMES)[number];

export type TripVerdict = Journey['status'] | 'by-frequency' | 'extra' | 'extra-cancelled';

/**
 * The verdict on every call of a line on one day, before any limit is applied. It is what gets stored for a finished
 * day, and a city has a million calls a day, so they are packed.
 */
export interface Scorecard {
  date: string;
  line: string | null;
  agency: string | null;
  stations: (string | null)[];
  trips: [direction: number | null, verdict: TripVerdict, callCount: number][];
  /** For each call of each trip: its station's index, its code and its delay. */
  calls: Int32Array;
}

export const WORDS_PER_CALL = 3;
/** A code has the hour in its low five bits, then the outcome in three, then these. */
export const [HOUR_MASK, OUTCOME_SHIFT, OUTCOME_MASK, TIMEPOINT, LAST_STOP] = [31, 5, 7, 256, 512];

/** A call counts as missed only if it was watched for this long before and after it was expected. */
const MARGINS = {
  observed: [MINUTE, MINUTE],
  cancelled: [0, 0],
  // Nothing tells how late these are.
  listed: [MINUTE, 5 * MINUTE],
  'never-seen': [MINUTE, 5 * MINUTE],
} as const;

/** Beyond this, a trip that was seen before the timetable came has been laid on the wrong run. */
const MAX_DELAY_SECONDS = 6 * HOUR;

interface Entry {
  station: string | null;
  time: number;
  outcome: Outcome;
  flags: number;
  delay: number;
}

function timedEntries(journey: Journey, course: Course, { coverage }: LineDay, now: number): Entry[] {
  const expected = expectedTimes(journey, course);
  const unseenOutcome = (call: number): Outcome => {
    const [time, isSkipped] = [at(expected, call), journey.skippedCalls.includes(call)];
    const [before, after] = MARGINS[isSkipped ? 'cancelled' : journey.status];
    if (!coverage.holds(time - before, time + after)) return time + after + MINUTE > now ? 'upcoming' : 'unwatched';
    return journey.status === 'cancelled' ? 'cancelled' : isSkipped ? 'skipped' : 'missed';
  };
  const entries: Entry[] = [];
  for (const [call, timing] of course.trip.pattern.timings.entries()) {
    if (timing === 'interpolated') continue;
    const [delay, isLast] = [delayAt(journey, call), isLastCall(journey, call)];
    const isObserved = delay !== null && Math.abs(delay) <= MAX_DELAY_SECONDS;
    entries.push({
      station: at(journey.stops, call).station,
      time: (isLast ? plannedArrival : plannedDeparture)(course, call),
      outcome: isObserved ? 'observed' : unseenOutcome(call),
      flags: (timing === 'exact' ? TIMEPOINT : 0) | (isLast ? LAST_STOP : 0),
      delay: isObserved ? delay : 0,
    });
  }
  return entries;
}

function untimedEntries(journey: Journey, { coverage }: LineDay): Entry[] {
  const entry = (station: string | null, time: number): Entry => ({
    station,
    time,
    outcome: 'untimed',
    flags: TIMEPOINT,
    delay: 0,
  });
  const made = journey.stops.flatMap(({ station }, call) => {
    const time = leavingTime(journey, call);
    return time === null ? [] : entry(station, time);
  });
  if (made.length > 0) return made;
  const [before, after] = MARGINS['never-seen'];
  if (journey.status === 'never-seen') {
    const isWatched = coverage.holds(journey.time - before, journey.time + after);
    return isWatched ? journey.stops.map(({ station }) => entry(station, journey.time)) : [];
  }
  return [entry(null, journey.time)];
}

function verdictOn({ course, status }: Journey): TripVerdict {
  if (!course) return status === 'cancelled' ? 'extra-cancelled' : 'extra';
  return !course.isTimed && status === 'observed' ? 'by-frequency' : status;
}

/** @param now tells the calls that are still to come from those that passed unwatched */
export function scorecardOf(day: LineDay, now: number): Scorecard {
  const { date, line, agency, timeZone } = day;
  const stations = new Map<string | null, number>();
  const words: number[] = [];
  const trips = day.journeys.map((journey): Scorecard['trips'][number] => {
    const { course } = journey;
    const entries = course?.isTimed ? timedEntries(journey, course, day, now) : untimedEntries(journey, day);
    for (const { station, time, outcome, flags, delay } of entries) {
      const code = localHour(time, timeZone) | (OUTCOMES.indexOf(outcome) << OUTCOME_SHIFT) | flags;
      words.push(
        getOrCreate(stations, station, () => stations.size),
        code,
        delay,
      );
    }
    return [journey.direction, verdictOn(journey), entries.length];
  });
  return { date, line, agency, stations: [...stations.keys()], trips, calls: Int32Array.from(words) };
}
