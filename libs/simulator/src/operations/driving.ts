import { at, seededRandom } from '@linepulse/base';
import { DAY, HOUR, MINUTE } from '@linepulse/model';
import { bell, between } from '../chance.ts';
import type { PatternStop } from '../network/patterns.ts';
import type { Conditions } from './run.ts';
import { type Halt, hindranceAt } from './traffic.ts';
import { detourOf } from './wandering.ts';

/** What really happened at one stop. Times are instants; a skipped stop is passed at both. */
export interface Call {
  stop: PatternStop;
  arrival: number;
  departure: number;
  skipped: boolean;
  /** Skipped, on a detour. */
  missed: boolean;
  /** False where it is skipped, and where it is served but nobody gets on or off. */
  stands: boolean;
  /** On the way here. */
  halts: Halt[];
}

const SKIPPED_SHARE = 0.004;
const IMPATIENT_SHARE = 0.3;
const DETOUR_PACE = 1.5;
const MAX_CROWDING_SECONDS = 12 * MINUTE;

function traffic(secondsOfDay: number): number {
  const peak = (hour: number, hours: number) => Math.exp(-((((secondsOfDay % DAY) / HOUR - hour) / hours) ** 2));
  return peak(8.2, 1.2) + peak(17.2, 1.5) + 0.3 * peak(13, 3);
}

/** Drives one trip from stop to stop. The same conditions give the same calls. */
export function drive(conditions: Conditions): Call[] {
  const { seed, line, pattern, startSeconds, plannedStart, start, rush } = conditions;
  const detour = detourOf(conditions);
  const random = seededRandom(seed);
  const { stops } = pattern;
  const { exposure, dwellSeconds } = line.mode;
  const busyness = rush * traffic(startSeconds + pattern.durationSeconds / 2);
  const basePace = 0.99 + line.drag + 0.1 * exposure * bell(random);
  const waitsForTimetable = random() > IMPATIENT_SHARE;
  // A crowded vehicle collects ever more passengers, until the one behind has nearly caught up with it.
  const isCrowded = random() < exposure * (0.03 + 0.08 * busyness);
  const crowdingSeconds = isCrowded ? Math.min(0.9 * line.headwaySeconds, MAX_CROWDING_SECONDS) / stops.length : 0;

  const calls: Call[] = [
    { stop: at(stops, 0), arrival: start, departure: start, skipped: false, missed: false, stands: true, halts: [] },
  ];
  for (let index = 1; index < stops.length; index++) {
    const [previous, stop] = [at(calls, index - 1), at(stops, index)];
    const delay = previous.departure - plannedStart - previous.stop.departure;
    const hurry = isCrowded ? 0 : Math.min(0.2, Math.max(0, delay) / (60 * MINUTE));
    const jam = exposure * busyness * (0.05 + 0.3 * stop.platform.station.district.congestion);
    const pace = Math.max(0.7, basePace + jam - hurry + (0.03 + 0.1 * exposure) * bell(random));
    const { driving, dwelling, halts, isNobodyWaiting } = hindranceAt(conditions, index, previous.stop, stop);
    const isDiverted = detour !== null && index > detour.leaves && index <= detour.rejoins;
    const moving = Math.round(
      pace * driving * (isDiverted ? DETOUR_PACE : 1) * (stop.arrival - previous.stop.departure),
    );
    const arrival = halts.reduce((time, { seconds }) => time + seconds, previous.departure + moving);

    const isLast = index === stops.length - 1;
    const missed = isDiverted && index < detour.rejoins;
    const skipped = (!isLast && line.mode.followsStreets && random() < SKIPPED_SHARE) || missed;
    const dwell = dwelling * dwellSeconds * between(random, 0.6, 1.4 + 0.3 * busyness) + crowdingSeconds;
    const ready = arrival + (isNobodyWaiting ? 0 : Math.round(dwell));
    const earliest = waitsForTimetable && stop.isTimepoint ? plannedStart + stop.departure : ready;
    const departure = isLast || skipped ? arrival : Math.max(ready, earliest);
    calls.push({ stop, arrival, departure, skipped, missed, stands: isLast || departure > arrival, halts });
  }
  return calls;
}
