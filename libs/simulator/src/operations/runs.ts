import { at, seededRandom } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import { between, subseed } from '../chance.ts';
import { type Conditions, drive } from './driving.ts';
import { type Block, type Service, tripsOf } from './schedule.ts';

export interface ServiceDay {
  /** `YYYYMMDD`. */
  date: string;
  /** Days since the epoch. */
  number: number;
  /** The instant that its timetable counts from. */
  start: number;
  service: Service;
}

/** One trip on one day. Its calls are not kept, as `drive` gives them again for less than they cost to hold. */
export interface Run extends Conditions {
  block: Block;
  day: ServiceDay;
  cancelled: boolean;
  /** When it reaches its last stop; for a cancelled run, when it should have. */
  end: number;
  /** The vehicle is signed on to the run from this instant, and until just before `signOff`. */
  signOn: number;
  signOff: number;
  /** A spare vehicle takes over on reaching the stop with this index. */
  swapIndex: number | null;
}

const CANCELLED_SHARE = 0.015;
const SWAPPED_SHARE = 0.01;
const PULL_IN_SECONDS = 4 * MINUTE;
const LINGER_SECONDS = 45;
const MIN_BOARDING_SECONDS = 30;

/** A block's day, in order. A vehicle that comes in too late for its layover leaves late again. */
export function runsOf(citySeed: number, block: Block, day: ServiceDay): Run[] {
  const { line } = block;
  const blockSeed = subseed(subseed(citySeed, day.number), block.number);
  const random = seededRandom(blockSeed);
  const rush = day.service.rush * between(seededRandom(subseed(citySeed, day.number)), 0.7, 1.3);
  const runs: Run[] = [];
  let freeAt = Number.NEGATIVE_INFINITY;
  for (const { pattern, startSeconds } of tripsOf(block, day.service)) {
    const plannedStart = day.start + startSeconds;
    const isAtTerminus = runs.at(-1)?.cancelled === false;
    const signOn = isAtTerminus ? freeAt : Math.max(freeAt, plannedStart - PULL_IN_SECONDS);
    const dawdling = Math.round(150 * line.mode.exposure * random() ** 3 + 15 * random());
    const start = Math.max(plannedStart + dawdling, signOn + MIN_BOARDING_SECONDS);
    const seed = subseed(blockSeed, startSeconds);
    const cancelled = random() < CANCELLED_SHARE * line.mode.exposure;
    const canSwap = pattern.stops.length > 2 && random() < SWAPPED_SHARE;
    const swapIndex = canSwap ? Math.floor(between(random, 1, pattern.stops.length - 1)) : null;

    const conditions = { seed, line, pattern, startSeconds, plannedStart, start, rush };
    const calls = drive(conditions);
    const end = cancelled ? plannedStart + pattern.durationSeconds : at(calls, calls.length - 1).arrival;
    const signOff = end + LINGER_SECONDS;
    if (!cancelled) freeAt = signOff;
    runs.push({ ...conditions, block, day, cancelled, end, signOn, signOff, swapIndex });
  }
  return runs;
}

/**
 * The number of the vehicle that has last reached the stop with this index. Each block has a vehicle and a spare
 * for even days and two more for odd days, since one day's last trips overlap the next day's first.
 */
export function vehicleNumber({ block, day, swapIndex }: Run, stopIndex: number): number {
  const isSpare = swapIndex !== null && stopIndex >= swapIndex;
  return 1_000 + 4 * block.number + 2 * (day.number & 1) + Number(isSpare);
}

/** The operator and the vehicle, as an HFP topic writes them. Every feed uses this id. */
export const vehicleId = (run: Run, stopIndex: number): string =>
  `${run.line.mode.agency.padStart(4, '0')}/${`${vehicleNumber(run, stopIndex)}`.padStart(5, '0')}`;
