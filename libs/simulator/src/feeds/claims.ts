import { at } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import { between } from '../chance.ts';
import { chanceOf, type Mess } from '../mess.ts';
import type { PatternStop } from '../network/patterns.ts';
import type { Call } from '../operations/driving.ts';
import { motionAt } from '../operations/motion.ts';
import type { Place } from '../operations/receiver.ts';
import type { Run } from '../operations/run.ts';
import { awayFrom, placeOf } from '../operations/wandering.ts';

/** What one vehicle tells the feed, true or not. */
export interface Claim {
  /** The run that it names. */
  named: Run;
  stop: PatternStop;
  isStopped: boolean;
  place: Place;
  /** The index of the last stop that it has reached. */
  reached: number;
}

/** A vehicle may go on naming a trip for this long after its end. */
export const MAX_STRAY_SECONDS = 20 * MINUTE;

/** From some moment of the trip, for so many minutes. */
export function spellOf(run: Run, kind: 'statusSticks' | 'staleUpdates' | 'twoVehicles', least: number, most: number) {
  const random = chanceOf(run.seed, kind);
  const from = Math.round(run.start + between(random, 0.2, 0.7) * (run.end - run.start));
  return { from, until: from + between(random, least, most) * MINUTE };
}

/** The moment that the stop status speaks of. */
function statusTime(run: Run, time: number): number {
  if (run.mess.includes('statusSticks')) {
    const { from, until } = spellOf(run, 'statusSticks', 3, 10);
    if (time >= from && time < until) return from;
  }
  if (!run.mess.includes('statusLags')) return time;
  return time - Math.round(between(chanceOf(run.block.number, 'statusLags'), 8, 40));
}

/** Of the vehicle that really makes the run. */
export function claimOf(run: Run, calls: Call[], time: number): Claim {
  const motion = motionAt(run, calls, time);
  const truth = { place: placeOf(run, motion, time), reached: motion.reached };
  const { previous, next } = run;
  if (previous && time < run.namedFrom) {
    const { stops } = previous.pattern;
    return { ...truth, named: previous, stop: at(stops, stops.length - 1), isStopped: true };
  }
  if (next && time >= next.namedFrom) {
    return { ...truth, named: next, stop: at(next.pattern.stops, 0), isStopped: time >= run.end };
  }
  const { reached, call, isStopped } = motionAt(run, calls, statusTime(run, time));
  const { stop } = run.mess.includes('statusBehind') ? at(calls, reached) : call;
  return { ...truth, named: run, stop, isStopped };
}

function standingNear(run: Run, index: number, metres: [least: number, most: number]): Place {
  const random = chanceOf(run.seed, 'parked');
  const point = awayFrom(at(run.pattern.stops, index).platform.point, between(random, ...metres), random);
  return { point, bearing: Math.floor(360 * random()), speed: 0 };
}

const STRAY_KINDS: Mess = ['twoVehicles', 'swap', 'parked', 'statusFromAfar'];
export const hasStray = ({ mess }: Run): boolean => STRAY_KINDS.some((kind) => mess.includes(kind));

/** Of a second vehicle that names the run without making it, if there is one at this time. */
export function strayClaimOf(run: Run, calls: Call[], time: number): Claim | null {
  const { mess, pattern, swapIndex, plannedStart } = run;
  if (mess.includes('twoVehicles')) {
    // On its way to the depot, some minutes behind.
    const { from, until } = spellOf(run, 'twoVehicles', 4, 10);
    const behind = Math.round(between(chanceOf(run.seed, 'swap'), 2, 5) * MINUTE);
    if (time < from || time >= Math.min(until, run.end)) return null;
    return { ...claimOf(run, calls, Math.max(run.start, time - behind)), named: run };
  }
  if (mess.includes('swap') && swapIndex !== null) {
    const { stop, arrival } = at(calls, swapIndex);
    if (time < arrival || time >= Math.min(arrival + 8 * MINUTE, run.end)) return null;
    return { named: run, stop, isStopped: true, place: standingNear(run, swapIndex, [0, 10]), reached: swapIndex - 1 };
  }
  if (time < run.signOn || time >= run.end + MAX_STRAY_SECONDS) return null;
  if (mess.includes('parked')) {
    return {
      named: run,
      stop: at(pattern.stops, 0),
      isStopped: true,
      place: standingNear(run, 0, [15, 200]),
      reached: 0,
    };
  }
  if (!mess.includes('statusFromAfar')) return null;
  // In the depot, while the system moves its status on by the timetable.
  const stop = pattern.stops.find(({ departure }) => plannedStart + departure > time);
  if (!stop) return null;
  const place = standingNear(run, 0, [3_000, 6_000]);
  return { named: run, stop, isStopped: time >= plannedStart + stop.arrival, place, reached: 0 };
}
