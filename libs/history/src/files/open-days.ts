import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { getOrCreate } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import { Coverage } from '@linepulse/observing';
import { loadTripsByKey, loadTripVersions } from '@linepulse/statistics/visits';
import type { Database } from '@linepulse/store';
import { LRUCache } from 'lru-cache';
import type { History, StoredDay } from '../history.ts';
import { dayTripsOf } from '../line-days.ts';
import type { DayTrip, ServiceDay } from '../measuring/day-trip.ts';
import { judgeLine, markOf } from '../measuring/judge.ts';
import { lineDayOf } from '../measuring/line-day.ts';
import { basisOf, planOf } from './basis.ts';
import { dayFolder, isUntouched, keepCopy, madeAtOf, nameFor, networkFolder, pathsIn, remove } from './copies.ts';
import { parquetOf } from './parquet.ts';
import { workshopOf } from './workshop.ts';

const TRIPS_PER_QUERY = 200;
const CACHE = { max: 8, ttl: 10 * MINUTE * 1000, ttlAutopurge: true, updateAgeOnGet: true };

/** With more trips than this, judging takes seconds, so it is done ahead of questions. */
const LARGE_DAY_TRIPS = 10_000;
/** About so many planned trips take as long as one that was seen. */
const PLANNED_PER_SEEN = 3;
/** When the file of such a day is renewed, with new visits and without, and for how long it answers questions. */
const AGE_SECONDS = { changed: 2 * MINUTE, unchanged: 5 * MINUTE, most: 7 * MINUTE };

/** A day that is not over. Each of its files is the one before, with new rows for the trips that have changed. */
class OpenDay {
  readonly #trips = new Map<string, { version: string | undefined; dayTrips: DayTrip[] }>();
  /** The latest file, and the numbers of its trips by their marks. */
  #file: { path: string; numbers: Map<string, number> } | null = null;
  #older: string | undefined;
  #tripCount = 0;
  #turn: Promise<unknown> = Promise.resolve();

  /** One at a time. */
  renew(history: History, stored: StoredDay, label: string): Promise<string> {
    const renewed = this.#turn.then(() => this.#renew(history, stored, label));
    this.#turn = renewed.catch(() => {
      this.#file = null;
    });
    return renewed;
  }

  async #renew(history: History, stored: StoredDay, label: string): Promise<string> {
    const { source, now } = history;
    const before = this.#file && isUntouched(this.#file.path) ? this.#file : null;
    const [numbers, keptTrips] = [new Map<string, number>(), [] as number[]];
    const changed = this.#changedTrips(history, stored, { before: before?.numbers, numbers, keptTrips });
    const bytes = await parquetOf(source, stored.date, changed, before ? { path: before.path, keptTrips } : undefined);
    const folder = folderOf(history, stored);
    const path = join(folder, await nameFor(bytes, now, label));
    await keepCopy(source, path, bytes);
    // The one before may still be being read, and other processes have files of their own here.
    const isOld = (other: string) => other === this.#older || Math.abs(now - madeAtOf(other)) > 2 * AGE_SECONDS.most;
    await remove((await pathsIn(folder)).filter((other) => other !== path && isOld(other)));
    this.#older = before?.path;
    this.#file = { path, numbers };
    return path;
  }

  async *#changedTrips(
    history: History,
    stored: StoredDay,
    ledger: { before: Map<string, number> | undefined; numbers: Map<string, number>; keptTrips: number[] },
  ) {
    const day = await history.serviceDay(stored);
    for (const [line, seen] of await this.#tripsByLine(history, day)) {
      const trips = judgeLine(lineDayOf(day, line, seen, Coverage.ofLine(stored.feeds, line)), history.now, 0);
      yield trips.filter((trip) => {
        let mark = `${markOf(trip)}${this.#trips.get(trip.dayTrip.tripKey ?? '')?.version}`;
        while (ledger.numbers.has(mark)) mark += '+';
        const kept = ledger.before?.get(mark);
        trip.number = kept ?? this.#tripCount++;
        ledger.numbers.set(mark, trip.number);
        if (kept !== undefined) ledger.keptTrips.push(kept);
        return kept === undefined;
      });
      // Live traffic is served by the same thread.
      await setImmediate();
    }
  }

  /** Reads only the trips that were written since it last did. */
  async #tripsByLine(history: History, day: ServiceDay): Promise<Map<string | null, DayTrip[]>> {
    const { source, network } = history;
    const versions = await loadTripVersions(source.db, network, day.date);
    for (const [key, { version }] of this.#trips) if (versions.get(key) !== version) this.#trips.delete(key);
    const unread = [...versions.keys()].filter((key) => !this.#trips.has(key));
    while (unread.length > 0) {
      for (const trip of await loadTripsByKey(source.db, network, day.date, unread.splice(0, TRIPS_PER_QUERY))) {
        this.#trips.set(trip.key, { version: versions.get(trip.key), dayTrips: await dayTripsOf(history, day, trip) });
      }
    }
    const byLine = new Map<string | null, DayTrip[]>([...(day.timetable?.lines.keys() ?? [])].map((id) => [id, []]));
    // In the database's order, which settles ties as it will once the day has closed.
    for (const key of [...this.#trips.keys()].sort()) {
      for (const dayTrip of this.#trips.get(key)?.dayTrips ?? [])
        getOrCreate(byLine, dayTrip.line, () => []).push(dayTrip);
    }
    return byLine;
  }
}

const openDays = new WeakMap<Database, LRUCache<string, OpenDay>>();

const folderOf = ({ source, network }: History, { date }: StoredDay) =>
  join(workshopOf(source).folder, dayFolder('open', network, date));

/** What a file's name holds if it was made from the day as it stands, in this minute. */
const labelOf = ({ now }: History, day: StoredDay) =>
  `${planOf(day)}-${basisOf(day, Number.POSITIVE_INFINITY)}-${Math.floor(now / MINUTE)}-`;

function renew(history: History, day: StoredDay): Promise<string> {
  const { source, network } = history;
  const days = getOrCreate(openDays, source.db, () => new LRUCache<string, OpenDay>(CACHE));
  const key = `${network} ${day.date} ${planOf(day)}`;
  const openDay = days.get(key) ?? new OpenDay();
  days.set(key, openDay);
  const label = labelOf(history, day);
  return workshopOf(source).once(`${key} ${label}`, () => openDay.renew(history, day, label));
}

/** On this machine, whichever process made them. The newest comes first. */
async function filesOf(history: History, day: StoredDay): Promise<string[]> {
  const paths = await pathsIn(folderOf(history, day));
  return paths
    .filter((path) => basename(path).includes(planOf(day)) && madeAtOf(path) <= history.now && isUntouched(path))
    .sort((a, b) => madeAtOf(b) - madeAtOf(a));
}

async function isLarge(history: History, { date, timetable: summary }: StoredDay): Promise<boolean> {
  const { db, largeDayTrips = LARGE_DAY_TRIPS } = history.source;
  const sql = 'SELECT FROM observed_trips WHERE network = $1 AND service_date = $2 OFFSET $3 LIMIT 1';
  if ((await db.query(sql, [history.network, date, largeDayTrips])).length > 0) return true;
  // Trips that are still to come have rows too.
  const mostPlanned = PLANNED_PER_SEEN * largeDayTrips;
  const timetable = (summary?.tripCount ?? 0) > mostPlanned ? await history.timetableOn(date) : null;
  const lines = [...(timetable?.lines.keys() ?? [])];
  return lines.reduce((sum, line) => sum + (timetable?.tripsOnDay(line, date).length ?? 0), 0) > mostPlanned;
}

const ageOf = ({ now }: History, path: string | undefined) =>
  path === undefined ? Number.POSITIVE_INFINITY : now - madeAtOf(path);

const isDue = (history: History, day: StoredDay, path: string | undefined) =>
  ageOf(history, path) >= AGE_SECONDS[path?.includes(basisOf(day, Number.POSITIVE_INFINITY)) ? 'unchanged' : 'changed'];

/** There for a day after each question about an open day, until `dropOldCopies` finds it stale. */
const askedMarkOf = ({ source, network }: History) =>
  join(workshopOf(source).folder, networkFolder('open', network), 'asked');

/** The path of a file with the day as it stands, or for a large day, as it stood a moment ago. */
export async function openDayFile(history: History, day: StoredDay): Promise<string> {
  await mkdir(dirname(askedMarkOf(history)), { recursive: true });
  await writeFile(askedMarkOf(history), '');
  const files = await filesOf(history, day);
  const exact = files.find((path) => basename(path).includes(labelOf(history, day)));
  if (exact) return exact;
  const [newest] = files;
  if (!newest || ageOf(history, newest) > AGE_SECONDS.most || !(await isLarge(history, day)))
    return renew(history, day);
  // A failure here comes again, and is reported, once a question has to wait.
  if (isDue(history, day, newest)) renewAhead(history, day).catch(() => undefined);
  return newest;
}

const renewAhead = (history: History, day: StoredDay) =>
  workshopOf(history.source).once(`${history.network} ${day.date} ahead`, () => renew(history, day));

export interface Upkeep {
  signal?: AbortSignal | undefined;
  /** Whether so much changes that an open day is kept ready only while people ask. One with no timetable is too. */
  isCostly?(): Promise<boolean>;
}

/** Keeps a large day ready for questions. A small one is quickly made when it is asked about. */
export async function keepOpenDayReady(history: History, day: StoredDay, { isCostly }: Upkeep): Promise<void> {
  if (!existsSync(askedMarkOf(history)) && (!day.timetable || (await isCostly?.()))) return;
  const [newest] = await filesOf(history, day);
  if (isDue(history, day, newest) && (await isLarge(history, day))) await renewAhead(history, day);
}
