import { addDays, DAY, HOUR, localDate, serviceDayStart } from '@linepulse/model';
import { LRUCache } from 'lru-cache';
import { subseed } from '../chance.ts';
import type { CityOptions } from '../options.ts';
import { type Call, drive } from './driving.ts';
import type { Run } from './run.ts';
import { runsOf } from './runs.ts';
import { type Block, HANDOVER_SECONDS, type ServiceDay, WEEKDAY, WEEKEND } from './schedule.ts';

// No vehicle signs on earlier than this before the handover, or is still out later than this after it.
const EARLY_MARGIN_SECONDS = HOUR / 2;
const LATE_MARGIN_SECONDS = 4 * HOUR;
const REMEMBERED_RUNS_PER_BLOCK = 5;
const WEEKDAY_OF_EPOCH = 3;

function serviceDay(date: string, { seed, timeZone }: CityOptions): ServiceDay {
  const number = serviceDayStart(date, 'utc') / DAY;
  const service = WEEKEND.weekdays.includes((number + WEEKDAY_OF_EPOCH) % 7) ? WEEKEND : WEEKDAY;
  return { date, number, seed: subseed(seed, number), start: serviceDayStart(date, timeZone), service };
}

/** Everything that runs. No day depends on another, so any of them can be worked out when it is asked for. */
export class Operations {
  readonly #runsByDate = new LRUCache<string, Run[]>({ max: 2 });
  readonly #callsByRun: LRUCache<Run, Call[]>;

  constructor(
    private readonly options: CityOptions,
    private readonly blocks: Block[],
  ) {
    this.#callsByRun = new LRUCache<Run, Call[]>({ max: REMEMBERED_RUNS_PER_BLOCK * blocks.length, memoMethod: drive });
  }

  /** As `drive`, for the feeds, which ask about the same runs again and again. */
  callsOf(run: Run): Call[] {
    return this.#callsByRun.memo(run);
  }

  /** Runs that have not signed off by `from`, and that sign on or should start by `to`. Day by day, block by block. */
  *runsDuring(from: number, to: number): Generator<Run> {
    const { timeZone } = this.options;
    const lastDate = localDate(to, timeZone);
    for (let date = addDays(localDate(from, timeZone), -1); date <= lastDate; date = addDays(date, 1)) {
      const day = serviceDay(date, this.options);
      const handover = day.start + HANDOVER_SECONDS;
      if (to < handover - EARLY_MARGIN_SECONDS || from > handover + DAY + LATE_MARGIN_SECONDS) continue;
      yield* this.#runsOn(day).filter((run) => run.signOff > from && Math.min(run.signOn, run.plannedStart) <= to);
    }
  }

  #runsOn(day: ServiceDay): Run[] {
    const runs =
      this.#runsByDate.get(day.date) ?? this.blocks.flatMap((block) => runsOf(block, day, this.options.mess));
    this.#runsByDate.set(day.date, runs);
    return runs;
  }
}
