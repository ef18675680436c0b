import { at, seededRandom } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import { between, subseed } from '../chance.ts';
import { chanceOf, type Mess, type MessKind, type MessShares, messOfTrip } from '../mess.ts';
import type { Pattern } from '../network/patterns.ts';
import { drive } from './driving.ts';
import type { Conditions, Run } from './run.ts';
import { type Block, type ServiceDay, tripIdOf, tripsOf } from './schedule.ts';
import { hasTimeToWaitAway } from './wandering.ts';

const CANCELLED_SHARE = 0.015;
const SWAPPED_SHARE = 0.01;
const PULL_IN_SECONDS = 4 * MINUTE;
const LINGER_SECONDS = 45;
const MIN_BOARDING_SECONDS = 30;
const MAX_LATE_START_SECONDS = 20 * MINUTE;
const MIN_STOPS_FOR_DETOUR = 8;
/** Above the number of any planned block. */
const EXTRA_BLOCKS_FROM = 30_000;

/** The kinds drawn for a trip, less those that it has no room for. */
function fitting(drawn: Mess, { line }: Block, { stops }: Pattern, previous: Run | null, hasBreak: boolean): Mess {
  const mayDivert = line.mode.followsStreets && stops.length >= MIN_STOPS_FOR_DETOUR;
  const fits: Partial<Record<MessKind, boolean>> = {
    namedEarly: previous !== null,
    namedLate: previous !== null,
    namedMidLayover: previous !== null,
    waitsAway: hasBreak && line.mode.followsStreets,
    creeps: line.mode.followsStreets,
    swap: stops.length > 2,
    detour: mayDivert,
    modified: mayDivert,
  };
  return drawn.filter((kind) => fits[kind] ?? true);
}

function namingTime({ seed, mess, line, start }: Conditions, signOn: number): number {
  const random = chanceOf(seed, 'namedEarly');
  // A loop's end is its next beginning, and is mistaken for it from further off.
  const earliest = line.patterns.length === 1 ? 5 * MINUTE : 2 * MINUTE;
  if (mess.includes('namedEarly')) return signOn - LINGER_SECONDS - between(random, 10, earliest);
  if (mess.includes('namedLate')) return start + between(random, 10, 150);
  return mess.includes('namedMidLayover') ? between(random, signOn, start) : signOn;
}

const endOf = (conditions: Conditions): number => at(drive(conditions), conditions.pattern.stops.length - 1).arrival;

/** A vehicle of its own follows the original, about half a headway later. */
function extraRun(original: Run, kind: MessKind, turn: number): Run {
  const { line, block } = original;
  const later = MINUTE * Math.ceil(line.headwaySeconds / 2 / MINUTE);
  const [seed, plannedStart] = [subseed(original.seed, 1), original.plannedStart + later];
  const start = plannedStart + Math.round(between(chanceOf(seed, kind), 0, MINUTE));
  const startSeconds = original.startSeconds + later;
  const conditions = { ...original, seed, mess: [...line.mess, kind], startSeconds, plannedStart, start };
  const [signOn, end] = [plannedStart - PULL_IN_SECONDS, endOf(conditions)];
  return {
    ...conditions,
    block: { ...block, number: block.number + EXTRA_BLOCKS_FROM * (1 + (turn % 3)) },
    cancelled: false,
    end,
    signOn,
    signOff: end + LINGER_SECONDS,
    swapIndex: null,
    previous: null,
    next: null,
    namedFrom: signOn,
    original,
  };
}

/** A block's day in order, then its extra runs. A vehicle that comes in too late for its layover leaves late again. */
export function runsOf(block: Block, day: ServiceDay, shares: MessShares): Run[] {
  const { line } = block;
  const blockSeed = subseed(day.seed, block.number);
  const random = seededRandom(blockSeed);
  const rush = day.service.rush * between(seededRandom(day.seed), 0.7, 1.3);
  const extras: Run[] = [];
  const runs: Run[] = [];
  let freeAt = Number.NEGATIVE_INFINITY;
  for (const { pattern, startSeconds } of tripsOf(block, day.service)) {
    const plannedStart = day.start + startSeconds;
    const last = runs.at(-1);
    const previous = last?.cancelled === false ? last : null;
    const signOn = previous ? freeAt : Math.max(freeAt, plannedStart - PULL_IN_SECONDS);
    const dawdling = Math.round(150 * line.mode.exposure * random() ** 3 + 15 * random());
    const start = Math.max(plannedStart + dawdling, signOn + MIN_BOARDING_SECONDS);
    const seed = subseed(blockSeed, startSeconds);
    const own = fitting(messOfTrip(shares, seed), block, pattern, previous, hasTimeToWaitAway(signOn, start));
    const extra = own.find((kind) => kind === 'added' || kind === 'duplicated');
    const mess = [...line.mess, ...block.mess, ...own.filter((kind) => kind !== extra)];
    // Without this, a line that is slower than its plan would end the day hours late.
    const isGivenUp =
      (line.mess.length > 0 || line.slowdowns.length > 0) && start - plannedStart > MAX_LATE_START_SECONDS;
    const cancelled = random() < CANCELLED_SHARE * line.mode.exposure || mess.includes('deleted') || isGivenUp;
    const canSwap = pattern.stops.length > 2 && random() < SWAPPED_SHARE;
    const swapping = canSwap ? random : mess.includes('swap') && chanceOf(seed, 'swap');
    const swapIndex = swapping ? Math.floor(between(swapping, 1, pattern.stops.length - 1)) : null;

    const conditions = { seed, line, day, mess, pattern, startSeconds, plannedStart, start, rush };
    const end = cancelled ? plannedStart + pattern.durationSeconds : endOf(conditions);
    const signOff = end + LINGER_SECONDS;
    const namedFrom = namingTime(conditions, signOn);
    const run: Run = {
      ...conditions,
      block,
      cancelled,
      end,
      signOn,
      signOff,
      swapIndex,
      previous,
      next: null,
      namedFrom,
      original: null,
    };
    if (!cancelled) freeAt = signOff;
    if (!cancelled && previous) previous.next = run;
    if (extra) extras.push(extraRun(run, extra, runs.length));
    runs.push(run);
  }
  return [...runs, ...extras];
}

/**
 * The number of the vehicle that has last reached the stop with this index. Each block has a vehicle and a spare
 * for even days and two more for odd days, since one day's last trips overlap the next day's first.
 */
export function vehicleNumber({ block, day, swapIndex }: Run, stopIndex: number): number {
  const isSpare = swapIndex !== null && stopIndex >= swapIndex;
  return 1_000 + 4 * block.number + 2 * (day.number & 1) + Number(isSpare);
}

/** The id of the timetable's trip, or the one made up for an extra run. */
export function tripIdOfRun(run: Run): string {
  const id = tripIdOf(run.line, run.day.service, run);
  return run.original ? `${id}-extra-${run.startSeconds}` : id;
}

/** The operator and the vehicle, as an HFP topic writes them. Every feed uses this id. */
export const vehicleId = (run: Run, stopIndex: number): string =>
  `${run.line.mode.agency.padStart(4, '0')}/${`${vehicleNumber(run, stopIndex)}`.padStart(5, '0')}`;
