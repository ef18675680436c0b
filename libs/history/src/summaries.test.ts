import { range } from '@linepulse/base';
import { deleteObservedDay, storeTripRecords, type TripRecord } from '@linepulse/statistics/visits';
import { addRelease, storeTimetable } from '@linepulse/store';
import { serializeTimetable, summaryOf } from '@linepulse/timetable';
import { MONDAY, seenTrip, timeOn, watched } from '@linepulse/tools/testing/history';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { expect, it } from 'vitest';
import { History } from './history.ts';
import type { Facet } from './measuring/groups.ts';
import { DEFAULT_STANDARD, type Standard } from './measuring/tally.ts';
import { punctualityRows } from './punctuality.ts';
import { loadSummaries } from './stored-summaries.ts';
import { summariseSome } from './summaries.ts';

const runtimes = useRuntimes();
const CITY = { id: 'city' };

// More lines than one step takes.
const timetable = await timetableFrom({
  trips: range(12).map((line) => ({ trip_id: `t${line}`, route_id: `r${line}`, direction_id: line % 2 })),
  calls: Object.fromEntries(range(12).map((line) => [`t${line}`, 'A 08:00, B 08:10, C 09:00'])),
});

async function openCity(now: string) {
  const runtime = await runtimes.open({ clock: () => timeOn(now) * 1000 });
  await runtime.timetables.adopt('city', timetable);
  await watched(runtime, timeOn('07:00'), timeOn('08:30'));
  const store = (...trips: TripRecord[]) => storeTripRecords(runtime.db, 'city', trips, 0);
  await store(seenTrip(timetable, 't1', 'A 07:58, B 08:15, C 08:50'), seenTrip(timetable, 't2', 'A 08:06'));
  async function ask(by: Facet[] = [], standard: Partial<Standard> = {}) {
    const history = await History.open(runtime, CITY);
    const rows = await punctualityRows(
      history,
      await history.wholePeriod(),
      { by, only: {} },
      { ...DEFAULT_STANDARD, ...standard },
    );
    return rows.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
  }
  async function summarise() {
    // Two at once, as two archivers may be.
    while ((await Promise.all([summariseSome(runtime, CITY), summariseSome(runtime, CITY)])).includes(true));
  }
  return { runtime, store, ask, summarise };
}

it('gives the same figures before, during and after summarising, and then reads no visits', async () => {
  const { runtime, ask, summarise } = await openCity('72:00');
  const limits = [
    {},
    { earlySeconds: 120, lateSeconds: 299 },
    { earlySeconds: 119, lateSeconds: 360 },
    { earlySeconds: 0, lateSeconds: 0 },
  ];
  const facets: Facet[][] = [['line'], ['direction', 'day'], ['station', 'hour']];
  const askAll = () => Promise.all([...limits.map((standard) => ask([], standard)), ...facets.map((by) => ask(by))]);
  const fromVisits = await askAll();
  expect(
    fromVisits
      .slice(0, 4)
      .flat()
      .map(({ early, late }) => `${early} ${late}`),
  ).toEqual(['1 1', '0 2', '1 0', '1 2']);

  await summariseSome(runtime, CITY);
  await summariseSome(runtime, CITY);
  expect((await loadSummaries(runtime.db, 'city')).get(MONDAY)).toMatchObject({ linesDone: 10, isComplete: false });
  expect(await ask(['line'])).toEqual(fromVisits[4]);

  await summarise();
  await runtime.db.query('DELETE FROM observed_trips');
  expect(await askAll()).toEqual(fromVisits);
});

it('follows late visits and newly watched time at once, summarises again, and goes with the day', async () => {
  const { runtime, store, ask, summarise } = await openCity('72:00');
  await summarise();
  expect(await ask()).toMatchObject([{ observed: 4, planned: 25, unwatched: 11 }]);

  await store(seenTrip(timetable, 't3', 'A 08:00'));
  expect(await ask()).toMatchObject([{ observed: 5, planned: 25 }]);
  await summarise();
  await watched(runtime, timeOn('08:30'), timeOn('09:30'));
  expect(await ask()).toMatchObject([{ observed: 5, planned: 36, unwatched: 0 }]);
  await summarise();
  await watched(runtime, timeOn('30:00'), timeOn('31:00'));
  await summariseSome(runtime, CITY);
  expect((await loadSummaries(runtime.db, 'city')).get(MONDAY)).toMatchObject({ isComplete: true });

  while (await deleteObservedDay(runtime.db, 1, ['city']));
  expect(await runtime.db.query('SELECT FROM punctuality_totals UNION ALL SELECT FROM feed_watches')).toEqual([]);
  expect(await ask()).toMatchObject([{ status: 'no-data' }]);
});

it('keeps today up to date without summarising it', async () => {
  const { runtime, store, ask } = await openCity('08:30');
  expect(await summariseSome(runtime, CITY)).toBe(false);
  expect(await ask()).toMatchObject([{ observed: 4, upcoming: 11 }]);
  await store(seenTrip(timetable, 't2', 'B 08:16'), seenTrip(timetable, 't3', 'A 08:00'));
  expect(await ask()).toMatchObject([{ observed: 6, late: 2 }]);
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
