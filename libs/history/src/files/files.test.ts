import {
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { at, range } from '@linepulse/base';
import type { TripRecord } from '@linepulse/observing';
import { deleteObservedDay, storeTripRecords } from '@linepulse/statistics/visits';
import { addRelease, storeTimetable } from '@linepulse/store';
import { serializeTimetable, summaryOf } from '@linepulse/timetable';
import { seenTrip, timeOn, watched } from '@linepulse/tools/testing/history';
import { scratchFolder, useRuntimes } from '@linepulse/tools/testing/runtime';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { expect, it } from 'vitest';
import { LIMITS, openDuckDb, readRows, withConnection } from '../duckdb.ts';
import { History, type HistorySource } from '../history.ts';
import { DEFAULT_STANDARD, punctualityRows } from '../questions/punctuality.ts';
import type { Facet } from '../questions/selection.ts';
import { keepFilesReady } from '../upkeep.ts';
import { dayFiles } from './day-files.ts';

const runtimes = useRuntimes();
const CITY = { id: 'city' };

const timetable = await timetableFrom({
  trips: range(12).map((line) => ({ trip_id: `t${line}`, route_id: `r${line}`, direction_id: line % 2 })),
  calls: Object.fromEntries(range(12).map((line) => [`t${line}`, 'A 08:00, B 08:10, C 09:00'])),
});

async function openCity(now: string, settings: Partial<HistorySource> = {}) {
  const clock = { now };
  const runtime = await runtimes.open({ clock: () => timeOn(clock.now) * 1000 });
  await runtime.timetables.adopt('city', timetable);
  await watched(runtime, timeOn('07:00'), timeOn('08:30'));
  const store = (...trips: TripRecord[]) => storeTripRecords(runtime.db, 'city', trips, 0);
  await store(seenTrip(timetable, 't1', 'A 07:58, B 08:15, C 08:50'), seenTrip(timetable, 't2', 'A 08:06'));
  const source = { ...runtime, ...settings };
  async function ask(by: Facet[] = [], of: HistorySource = source) {
    const history = await History.open(of, CITY);
    const rows = await punctualityRows(history, await history.wholePeriod(), { by, only: {} }, DEFAULT_STANDARD);
    return rows.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
  }
  async function file() {
    const history = await History.open(source, CITY);
    return at(await dayFiles(history, await history.days(await history.wholePeriod())), 0).path;
  }
  return { runtime, clock, store, ask, file, upkeep: () => keepFilesReady(source, CITY) };
}

it('makes a closed day’s file once, and hands it to other machines through the database', async () => {
  const { runtime, ask, upkeep } = await openCity('72:00');
  expect([await upkeep(), await upkeep()]).toEqual([1, 0]);
  await runtime.db.query('DELETE FROM observed_trips');
  const other = await runtimes.open({ ...runtime.options, dataDir: scratchFolder() });
  expect(await ask([], other)).toMatchObject([{ observed: 4, early: 1, late: 1, planned: 25 }]);
});

const DAMAGE: Record<string, (path: string) => void> = {
  deleted: (path) => rmSync(dirname(path), { recursive: true }),
  'cut short': (path) => truncateSync(path, 100),
  'changed in one byte': (path) => writeFileSync(path, readFileSync(path).fill(7, 60, 61)),
  'rotten, with its time unchanged': (path) => {
    const { mtime, size } = statSync(path);
    writeFileSync(path, Buffer.alloc(size));
    utimesSync(path, mtime, mtime);
  },
};

it.each([
  { day: 'a closed day', now: '72:00' },
  { day: 'today', now: '08:30' },
])('loses nothing of $day when its file is deleted or damaged, here and in the database', async ({ now }) => {
  const { runtime, ask, file } = await openCity(now);
  const expected = await ask(['line', 'station']);
  for (const [name, damage] of Object.entries(DAMAGE)) {
    for (const sql of ['SELECT', "UPDATE file_pieces SET bytes = 'x'", 'DELETE FROM file_pieces']) {
      damage(await file());
      await runtime.db.query(sql);
      expect(await ask(['line', 'station']), `${name}, ${sql}`).toEqual(expected);
    }
  }
});

it('follows late visits and newly watched time at once, keeps one file, and goes with the day', async () => {
  const { runtime, store, ask, file, upkeep } = await openCity('72:00');
  expect(await ask()).toMatchObject([{ observed: 4, planned: 25, unwatched: 11 }]);
  await store(seenTrip(timetable, 't3', 'A 08:00'));
  expect(await ask()).toMatchObject([{ observed: 5, planned: 25 }]);
  await watched(runtime, timeOn('08:30'), timeOn('09:30'));
  expect(await ask()).toMatchObject([{ observed: 5, planned: 36, unwatched: 0 }]);

  const path = await file();
  await watched(runtime, timeOn('30:00'), timeOn('31:00'));
  expect(await upkeep()).toBe(1);
  expect(readdirSync(dirname(path)).map((name) => join(dirname(path), name))).toEqual([path]);

  while (await deleteObservedDay(runtime.db, 1, ['city']));
  await upkeep();
  expect(await runtime.db.query('SELECT FROM file_pieces UNION ALL SELECT FROM visit_files')).toEqual([]);
  expect(existsSync(dirname(path))).toBe(false);
  expect(await ask()).toMatchObject([{ status: 'no-data' }]);
});

it('keeps today up to date, with the trips under way, and makes no file until it is asked about', async () => {
  const { runtime, clock, store, ask, upkeep } = await openCity('08:30');
  await upkeep();
  expect(existsSync(join(runtime.dataDir, 'history'))).toBe(false);
  expect(await ask()).toMatchObject([{ observed: 4, upcoming: 11 }]);
  await store(seenTrip(timetable, 't2', 'B 08:16'), seenTrip(timetable, 't3', 'A 08:00'));
  expect(await ask()).toMatchObject([{ observed: 6, late: 2, upcoming: 11 }]);
  clock.now = '10:00';
  expect(await ask()).toMatchObject([{ observed: 6, upcoming: 0, unwatched: 11 }]);
});

it('judges a large today ahead of questions, and never answers from a file more than seven minutes old', async () => {
  const { clock, store, ask, upkeep } = await openCity('08:30', { largeDayTrips: 1 });
  await upkeep();
  await store(seenTrip(timetable, 't3', 'A 08:00'));
  expect(await ask()).toMatchObject([{ observed: 4 }]);
  clock.now = '08:32';
  await upkeep();
  expect(await ask()).toMatchObject([{ observed: 5 }]);
  await store(seenTrip(timetable, 't4', 'A 08:00'));
  clock.now = '08:39:01';
  expect(await ask()).toMatchObject([{ observed: 6 }]);
});

it('judges the today of a whole country ahead only once somebody has asked about it', async () => {
  const { runtime, clock, store, ask } = await openCity('08:30', { largeDayTrips: 1 });
  const upkeep = () => keepFilesReady({ ...runtime, largeDayTrips: 1 }, CITY, { isCostly: async () => true });
  await upkeep();
  await store(seenTrip(timetable, 't3', 'A 08:00'));
  expect(await ask(), 'from no earlier file').toMatchObject([{ observed: 5 }]);
  await store(seenTrip(timetable, 't4', 'A 08:00'));
  clock.now = '08:32';
  await upkeep();
  await store(seenTrip(timetable, 't5', 'A 08:00'));
  expect(await ask(), 'from the file of the upkeep').toMatchObject([{ observed: 6 }]);
});

it('judges each day by the timetable of that day', async () => {
  const { runtime, store, ask } = await openCity('00:00');
  const next = await timetableFrom({ calls: { t1: 'A 08:05, B 08:15' } });
  await storeTimetable(runtime.db, next.id, serializeTimetable(next));
  const [importedAtMs, startsAtMs] = [timeOn('12:00') * 1000, timeOn('24:00') * 1000];
  await addRelease(runtime.db, 'city', {
    number: 2,
    timetable: summaryOf(next),
    source: null,
    importedAtMs,
    startsAtMs,
    startsAfresh: false,
  });
  await watched(runtime, timeOn('31:00'), timeOn('34:00'));
  await store(seenTrip(next, 't1', 'A 08:06', { serviceDate: '20260106' }));

  expect(await ask(['day'])).toMatchObject([
    { day: '2026-01-05', tripsPlanned: 12 },
    { day: '2026-01-06', tripsPlanned: 1, planned: 2, meanDelay: 60 },
  ]);
});

it('refuses a question with too many rows, and goes on answering', async () => {
  const { ask } = await openCity('72:00', { limits: { ...LIMITS, rows: 11 } });
  await expect(ask(['line'])).rejects.toThrow(/too large: it has more than 11 rows/);
  expect(await ask(['station'])).toHaveLength(3);
});

it.each([
  { sql: 'SELECT sum(hash(range)) FROM range(1e13::BIGINT)', seconds: 0, refusal: /takes more than 0 s/ },
  { sql: 'SELECT len(list(range)) FROM range(1e8::BIGINT)', seconds: 60, refusal: /needs more than 30MB of memory/ },
])('holds DuckDB to its limits: $sql', async ({ sql, seconds, refusal }) => {
  const duckDb = await openDuckDb(scratchFolder(), { memory_limit: '30MB' });
  const limits = { ...LIMITS, memory: '30MB', seconds };
  await expect(withConnection(duckDb, (on) => readRows(on, { sql, values: [] }, limits))).rejects.toThrow(refusal);
});

it('lets DuckDB fetch no extension', async () => {
  const sql = "SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'";
  const duckDb = await openDuckDb(scratchFolder());
  const settings = await withConnection(duckDb, (on) => readRows(on, { sql, values: [] }, LIMITS));
  expect(settings).toEqual([{ value: 'false' }, { value: 'false' }]);
});
