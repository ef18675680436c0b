import { getOrCreate } from '@linepulse/base';
import { addDays, type Clock, DAY, HOUR, localDate, serviceDayStart, toSeconds } from '@linepulse/model';
import type { FeedCoverage, Stretch } from '@linepulse/observing';
import { zoneOf } from '@linepulse/pipeline';
import {
  type FeedRecord,
  latestDayOfData,
  linesSeenOn,
  loadFeedRecords,
  observedDays,
} from '@linepulse/statistics/visits';
import { type Database, loadReleasesOfHistory } from '@linepulse/store';
import {
  type Release,
  releaseInForce,
  releasesOnDay,
  type Timetable,
  type TimetableSummary,
} from '@linepulse/timetable';
import type { Limits } from './duckdb.ts';
import type { DayFileStore } from './files/store.ts';
import { loadHolidays } from './holidays.ts';
import type { ServiceDay } from './measuring/day-trip.ts';
import { type Period, type PeriodText, periodOf } from './period.ts';

/** What reading history takes. A runtime has it all; a command that only reads needs no Redis. */
export interface HistorySource {
  db: Database;
  clock: Clock;
  timetables: { get(id: string): Promise<Timetable> };
  /** This machine's copies of the Parquet files go in its `history` folder. */
  dataDir: string;
  /** Where the files of closed days are shared between machines: by default, in the database. */
  fileStore?: DayFileStore | undefined;
  limits?: Limits;
  /** An open day with more trips than this is judged ahead of questions. */
  largeDayTrips?: number;
}

export interface HistoryNetwork {
  id: string;
  /** Serves where there is no timetable. */
  timeZone?: string | null;
  /** As `YYYYMMDD`. Left out, those that were last noted in the database. */
  holidays?: readonly string[] | undefined;
}

/** A service day that has data, and all that its figures depend on apart from its trips. */
export interface StoredDay {
  date: string;
  revision: number;
  writtenAt: Date;
  timetable: TimetableSummary | null;
  timeZone: string;
  feeds: FeedCoverage[];
}

/** How far past its own date a service day's trips may run. */
const REACH_DAYS = 3;

/** One network's stored days and timetables, as they stood when it was opened. It serves one question. */
export class History {
  readonly #summaries = new Map<string, TimetableSummary | null>();

  private constructor(
    readonly source: HistorySource,
    readonly network: string,
    readonly timeZone: string,
    readonly holidays: readonly string[],
    private readonly releases: Release[],
    readonly signal: AbortSignal | undefined,
  ) {}

  static async open(source: HistorySource, network: HistoryNetwork, signal?: AbortSignal) {
    const releases = await loadReleasesOfHistory(source.db, network.id);
    const timeZone = zoneOf(releaseInForce(releases, source.clock())?.timetable, network);
    const holidays = network.holidays ?? (await loadHolidays(source.db, network.id));
    return new History(source, network.id, timeZone, holidays, releases, signal);
  }

  get now(): number {
    return toSeconds(this.source.clock());
  }

  /** By default, the latest day of data. */
  async period(text: PeriodText): Promise<Period> {
    const today = localDate(this.now, this.timeZone);
    const hasEnd = (text.date ?? text.to) !== undefined;
    const latest = (hasEnd ? null : await latestDayOfData(this.source.db, this.network)) ?? today;
    return periodOf(text, { zone: this.timeZone, today, latest });
  }

  /** From the first day that is stored to the latest day of data. */
  async wholePeriod(): Promise<Period> {
    const latest = await this.period({});
    const [first] = await observedDays(this.source.db, this.network);
    return { ...latest, fromDate: first?.serviceDate ?? latest.fromDate };
  }

  /** The name of every line that was planned on some days, by id. */
  async plannedLines(days: readonly StoredDay[]): Promise<Map<string, string>> {
    const names = new Map<string, string>();
    for (const id of new Set(days.map(({ timetable }) => timetable?.id ?? null))) {
      for (const line of (await this.timetable(id))?.lines.values() ?? []) names.set(line.id, line.name);
    }
    return names;
  }

  /** The same for every line that was planned or seen. Finding those seen reads all the trips of the days. */
  async lines(days: readonly StoredDay[]): Promise<Map<string, string>> {
    const names = await this.plannedLines(days);
    for (const { date } of days) {
      for (const id of await linesSeenOn(this.source.db, this.network, date))
        if (id !== null && !names.has(id)) names.set(id, id);
    }
    return names;
  }

  async days({ fromDate, toDate }: Pick<Period, 'fromDate' | 'toDate'>): Promise<StoredDay[]> {
    const { db } = this.source;
    const days = (await observedDays(db, this.network)).filter(
      ({ serviceDate }) => serviceDate >= fromDate && serviceDate <= toDate,
    );
    const [first, last] = [days[0], days.at(-1)];
    if (!first || !last) return [];
    const records = await loadFeedRecords(
      db,
      this.network,
      addDays(first.serviceDate, -1),
      addDays(last.serviceDate, REACH_DAYS),
    );
    return days.map(({ serviceDate: date, revision, writtenAt }) => {
      const timetable = this.#summaryOn(date);
      const timeZone = timetable?.timeZone ?? this.timeZone;
      return {
        date,
        revision,
        writtenAt,
        timetable,
        timeZone,
        feeds: records.map((record) => coverageOn(record, date, timeZone)),
      };
    });
  }

  async serviceDay({ date, timeZone }: Pick<StoredDay, 'date' | 'timeZone'>): Promise<ServiceDay> {
    return { date, timeZone, timetable: await this.timetableOn(date) };
  }

  async timetableOn(date: string): Promise<Timetable | null> {
    return (await this.timetable(this.#summaryOn(date)?.id ?? null)) ?? null;
  }

  /** Undefined for one that the network does not have, or no longer has. */
  async timetable(id: string | null): Promise<Timetable | undefined> {
    const isKept = id !== null && this.releases.some(({ timetable }) => timetable.id === id);
    return isKept ? this.source.timetables.get(id) : undefined;
  }

  #summaryOn(date: string): TimetableSummary | null {
    return getOrCreate(this.#summaries, date, () => {
      // Some agencies publish every day, and those replaced before the day cannot matter to it.
      const before = releaseInForce(this.releases, (serviceDayStart(date, 'utc') - DAY) * 1000);
      return releasesOnDay(this.releases.slice(before ? this.releases.indexOf(before) : 0), date)[0]?.timetable ?? null;
    });
  }
}

function coverageOn({ stretches, lines, unmatched }: FeedRecord, date: string, timeZone: string): FeedCoverage {
  const start = serviceDayStart(date, timeZone);
  return {
    stretches: clipped(stretches, start - HOUR, start + REACH_DAYS * DAY),
    unmatched: unmatched.filter(([, since, until]) => until > start - HOUR && since < start + REACH_DAYS * DAY),
    lineHashes: new Set(lines.filter(([, firstDate]) => firstDate <= date).map(([hash]) => hash)),
  };
}

export const clipped = (stretches: Stretch[], from: number, to: number): Stretch[] =>
  stretches
    .filter(([since, until]) => until > from && since < to)
    .map(([since, until]) => [Math.max(since, from), Math.min(until, to)]);
