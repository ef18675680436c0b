import { range } from '@linepulse/base';
import { storeTripRecords } from '@linepulse/statistics/visits';
import { serveApi } from '@linepulse/tools/testing/api';
import { seenTrip, timeOn, watched } from '@linepulse/tools/testing/history';
import { testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { expect, it } from 'vitest';

const runtimes = useRuntimes();

/** Line r1 runs Z–B–A every ten minutes, and r2 is never seen. The feed was watched from 07:30 to 09:00. */
async function serveMorning() {
  const runtime = await runtimes.open({
    config: testConfig([testNetwork({ name: '<b>City</b>', holidays: ['20260106'] })]),
  });
  const timetable = await timetableFrom({
    trips: [
      ...['t1', 't2', 't3', 'late'].map((trip_id) => ({ trip_id, direction_id: 0 })),
      { trip_id: 'other', route_id: 'r2' },
    ],
    calls: {
      t1: 'Z 08:00, B 08:10, A 08:20',
      t2: 'Z 08:10, B 08:20, A 08:30',
      t3: 'Z 08:20, B 08:30, A 08:40',
      late: 'Z 22:00, B 22:10, A 22:20',
      other: 'B 08:00, X 08:10',
    },
  });
  await runtime.timetables.adopt('city', timetable);
  await watched(runtime, timeOn('07:30'), timeOn('09:00'));
  const trips = [
    seenTrip(timetable, 't1', 'Z 08:01, B 08:18, A 08:28'),
    seenTrip(timetable, 't2', 'Z 08:10, B 08:20, A 08:27'),
    seenTrip(timetable, 't3', '', { status: 'cancelled' }),
  ];
  await storeTripRecords(runtime.db, 'city', trips, 0);
  return { ...(await serveApi(runtime)), runtime, timetable };
}

/** The day after, a holiday, on which one trip ran on time and was full. */
async function serveTwoMornings() {
  const api = await serveMorning();
  const serviceDate = '20260106';
  await watched(api.runtime, timeOn('07:30', serviceDate), timeOn('09:00', serviceDate));
  const trip = seenTrip(api.timetable, 't1', 'Z 08:00, B 08:10, A 08:20', { serviceDate });
  const visits = trip.visits.map((visit) => ({ ...visit, occupancy: 'FULL' as const, occupancyPercent: 110 }));
  await storeTripRecords(api.runtime.db, 'city', [{ ...trip, visits }], 0);
  return api;
}

it('gives punctuality by any facets, for the latest day by default', async () => {
  const api = await serveMorning();
  expect(await api.list('punctuality')).toMatchObject([
    {
      ...{ line: 'r1', status: 'measured', from: '2026-01-05', to: '2026-01-05', earlyLimit: 60, lateLimit: 300 },
      ...{ onTime: 4, early: 0, late: 2, meanDelay: 140, planned: 9, cancelled: 3, unwatched: 3, completeness: 0.6667 },
    },
    { line: 'r2', status: 'never-seen', onTimeShare: null, completeness: 0, tripsNeverSeen: 1 },
  ]);
  expect(await api.list('punctuality?by=network&late=480')).toMatchObject([{ line: null, onTime: 6, planned: 11 }]);
  expect(await api.list('punctuality?by=station,hour&line=r1&hour=7-9')).toMatchObject([
    { station: 'Z', stationName: 'Stop Z', order: 0, hour: 8, meanDelay: 30 },
    { station: 'B', order: 1, hour: 8, meanDelay: 240 },
    { station: 'A', order: 2, hour: 8, meanDelay: 150 },
  ]);
  expect(await api.list('punctuality?station=X')).toMatchObject([{ line: 'r2', planned: 1 }]);
  expect(await api.list('punctuality?by=network&dayKind=sunday')).toMatchObject([{ status: 'no-data', planned: null }]);

  const refusal = await api.fetch('punctuality?date=05/01/2026');
  expect([refusal.status, await refusal.text()]).toEqual([400, expect.stringContaining('2026-01-05 or 2026-05-01')]);
});

it('gives headways, running times and a time–distance diagram', async () => {
  const api = await serveMorning();
  expect(await api.list('headways?by=station&line=r1')).toMatchObject([
    { station: 'Z', count: 1, meanHeadway: 540, plannedHeadway: 600, bunched: 0 },
    { station: 'B', count: 1, meanHeadway: 120, bunched: 1 },
  ]);
  expect(await api.list('running-times?line=r1')).toMatchObject([
    { station: 'Z', nextStation: 'B', count: 2, planned: 600, mean: 810, lost: 210 },
    { station: 'B', nextStation: 'A', count: 2, planned: 600, mean: 510, lost: -90 },
  ]);
  expect(await (await api.fetch('time-distance?line=r1')).json()).toMatchObject({
    direction: 0,
    to: '2026-01-05T09:00:00Z',
    watched: [{ from: '2026-01-05T07:30:00Z', to: '2026-01-05T09:00:00Z' }],
    stops: [
      { stop: 'Z', distance: 0 },
      { stop: 'B', distance: 1112 },
      { stop: 'A', distance: 2224 },
    ],
    trips: [
      {
        tripId: 't1',
        calls: [
          { stopIndex: 0, plannedDeparture: '2026-01-05T08:00:00Z', actualDeparture: '2026-01-05T08:01:00Z' },
          {},
          {},
        ],
      },
      { tripId: 't2', status: 'observed' },
      { tripId: 't3', status: 'cancelled' },
    ],
  });
});

it('tells holidays apart, and compares periods, in JSON and CSV', async () => {
  const api = await serveTwoMornings();
  expect(await api.list('punctuality?by=dayKind,week,month&from=2026-01-05')).toMatchObject([
    { dayKind: 'weekday', week: '2026-01-05', month: '2026-01', observed: 6 },
    { dayKind: 'holiday', observed: 3 },
  ]);
  const change = { onTimeShare: 1, onTimeShareBefore: 0.6667, onTimeShareChange: 0.3333, comparedFrom: '2026-01-05' };
  expect(await api.list('punctuality?compare=previous&by=line,day')).toMatchObject([
    change,
    { line: 'r2', onTimeShareChange: null },
  ]);
  expect(await api.list('running-times?compare=2026-01-05..2026-01-05')).toMatchObject([
    { mean: 600, meanBefore: 810, meanChange: -210 },
    { mean: 600, meanBefore: 510, meanChange: 90 },
  ]);
  const headerOf = async (path: string) => (await (await api.fetch(path)).text()).split('\r\n')[0];
  expect(await headerOf('punctuality?format=csv')).toMatch(/,days,tripsDeleted,week,month$/);
  expect(await headerOf('punctuality?format=csv&compare=previous')).toMatch(
    /,month,comparedFrom,.*,onTimeShareChange,/,
  );
  for (const path of ['punctuality?compare=last', 'headways?compare=2026-01-05..', 'running-times?percentile=0'])
    expect((await api.fetch(path)).status, path).toBe(400);
});

it('gives trips not run, stretches by time band, and crowding', async () => {
  const api = await serveTwoMornings();
  expect(await api.list('trips-not-run?date=2026-01-05')).toMatchObject([
    {
      tripId: 'other',
      serviceDate: '20260105',
      line: 'r2',
      plannedStart: '2026-01-05T08:00:00Z',
      reason: 'never-seen',
    },
    { tripId: 't3', reason: 'cancelled' },
  ]);
  expect(await api.list('running-times?from=2026-01-05&between=ends&percentile=60&by=band')).toMatchObject([
    {
      ...{ station: 'Z', nextStation: 'A', band: '06-09', count: 3, percentileTime: 1_200, suggested: null },
      ...{ planned: 1_200, excess: 80, length: 2_224, speed: 1.74, lon: 25, nextLon: 25 },
    },
  ]);
  expect(await api.list('running-times?between=ends&bands=9,22')).toMatchObject([{ band: '22-09' }]);
  expect(await api.list('crowding?from=2026-01-05')).toMatchObject([
    { line: 'r1', visits: 3, full: 3, empty: 0, crowdedShare: 1, meanPercent: 110 },
  ]);
});

it('gives the running times of many lines in order and once each, with those of trips that have no line', async () => {
  const runtime = await runtimes.open();
  const lines = range(160).map((index) => `r${index}`);
  const timetable = await timetableFrom({
    trips: lines.map((line) => ({ trip_id: line, route_id: line })),
    calls: Object.fromEntries(lines.map((line) => [line, 'A 08:00, B 08:10'])),
  });
  await runtime.timetables.adopt('city', timetable);
  await watched(runtime, timeOn('07:30'), timeOn('09:00'));
  const seen = (line: string) => seenTrip(timetable, line, 'A 08:00, B 08:11');
  const stray = { ...seen('r0'), key: 'stray', tripId: 'stray', line: null, timetableId: null };
  await storeTripRecords(runtime.db, 'city', [...lines.map(seen), stray], 0);
  const api = await serveApi(runtime);
  const expected = [null, ...lines.toSorted()].map((line) => ({ line, count: 1 }));
  const first = (await (await api.fetch('running-times?limit=155')).json()) as { data: object[]; next: string };
  expect([...first.data, ...(await api.list(`running-times?cursor=${first.next}`))]).toMatchObject(expected);
});

it('serves a page for a board, which needs no other file, and in which text stays text', async () => {
  const api = await serveTwoMornings();
  const response = await api.fetch(`report?line=r1&line=${encodeURIComponent('<i>')}`);
  const page = await response.text();
  expect(response.headers.get('content-type')).toBe('text/html; charset=utf-8');
  expect(page).toContain('<h1>Punctuality of &#60;b&#62;City&#60;/b&#62;</h1>');
  expect(page).toMatch(/On time<b>100\.0 %<\/b>.*\+33\.3 points/);
  expect(page).not.toMatch(/<i>|<script|src=|href=|url\(/);
  expect(await (await api.fetch('report?date=2020-01-01')).text()).toContain('No visit could be judged');
});

it('lists visits a page at a time, by date or by time', async () => {
  const api = await serveMorning();
  const pageOf = async (path: string) => JSON.parse(await (await api.fetch(path)).text());
  const first = await pageOf('visits?limit=2');
  expect(first.data).toMatchObject([{ tripId: 't1', stop: 'Z', delay: 60, source: 'position' }, { stop: 'B' }]);
  expect((await pageOf(`visits?limit=2&cursor=${first.next}`)).data).toMatchObject([
    { stop: 'A' },
    { tripId: 't2', stop: 'Z' },
  ]);
  expect(await api.list('visits?from=2026-01-05T08:18Z&to=2026-01-05T08:27Z')).toMatchObject([
    { stop: 'B' },
    { stop: 'B' },
  ]);
});
