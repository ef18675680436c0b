import { join } from 'node:path';
import { keepFilesReady, readerOf } from '@linepulse/history';
import { startDatabaseOnly } from '@linepulse/services';
import { packPositions, storePositions } from '@linepulse/statistics/positions';
import { storeTripRecords } from '@linepulse/statistics/visits';
import { noHistograms, storeWindow } from '@linepulse/statistics/windows';
import { addRelease, Database, storeTimetable } from '@linepulse/store';
import { serializeTimetable, summaryOf } from '@linepulse/timetable';
import { runLinepulse } from '@linepulse/tools/testing/cli';
import { parseJsonLines } from '@linepulse/tools/testing/corpus';
import { embeddedOptions } from '@linepulse/tools/testing/embedded';
import { seenTrip, timeOn, watched } from '@linepulse/tools/testing/history';
import { scratchFolder } from '@linepulse/tools/testing/runtime';
import { startPostgres, type TestPostgres } from '@linepulse/tools/testing/services/postgres';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import Papa from 'papaparse';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const timetable = await timetableFrom({
  routes: [
    { route_id: 'r1', route_short_name: '=7\u001b[2J', route_type: 704 },
    { route_id: 'r2', route_short_name: 'Night', route_type: 0 },
  ],
  trips: [
    { trip_id: 't1', direction_id: 1 },
    { trip_id: 't3', route_id: 'r2' },
  ],
  calls: { t1: 'A 08:00, B 08:10, C 08:20, D 08:30', t2: 'A 08:30, D 09:00', t3: 'A 08:00, D 08:30' },
});

async function fill(db: Database): Promise<void> {
  await storeTimetable(db, timetable.id, serializeTimetable(timetable));
  await addRelease(db, 'city', {
    number: 1,
    timetable: summaryOf(timetable),
    source: null,
    importedAtMs: 0,
    startsAtMs: 0,
    startsAfresh: true,
  });
  await watched({ db }, timeOn('07:00'), timeOn('10:00'));
  const trips = [
    seenTrip(timetable, 't1', 'B 08:15 08:16, C skipped, D 08:31'),
    seenTrip(timetable, 't2', '', { status: 'cancelled' }),
  ];
  await storeTripRecords(db, 'city', trips, 0);
  // The second feed polls ten times as often, which gives it no more weight.
  for (const [feed, snapshots, delays] of [
    [
      'slow',
      1,
      [
        [-30, 1],
        [60, 2],
      ],
    ],
    ['fast', 10, [[300, 10]]],
  ] as const) {
    const histograms = { ...noHistograms(), line: new Map([['r1', new Map<number, number>(delays)]]) };
    const window = { feed, start: timeOn('08:00'), seconds: 300, snapshots, partial: false, histograms };
    await storeWindow(db, window, { network: 'city', timeZone: 'UTC', nowMs: 0 });
  }
  const fix = { time: timeOn('08:00'), lat: 60.1, lon: -24.9, speed: 8.5, bearing: null, delay: -30 };
  await storePositions(
    db,
    'city',
    packPositions([
      {
        occupancy: null,
        occupancyPercent: null,
        ...fix,
        feed: 'buses',
        vehicle: '@SUM(A1)',
        line: 'r1',
        tripKey: null,
      },
    ]),
    Date.now(),
  );
}

async function expectViews(db: Database): Promise<void> {
  expect(await db.query("SELECT * FROM delay_windows WHERE network = 'city' AND dimension = 'line'")).toMatchObject([
    {
      tier: 'window',
      start: new Date('2026-01-05T08:00Z'),
      id: 'r1',
      count: '13',
      mean: 97.5,
      p50: 60,
      p90: 300,
      min: -30,
      max: 300,
    },
  ]);
  expect(await db.query('SELECT * FROM stop_visits ORDER BY position')).toMatchObject([
    { stop: 'B', delay: 360, source: 'position' },
    { stop: 'C', delay: null, skipped: true },
    { stop: 'D', delay: 60, is_last: true },
  ]);
  expect(await db.query('SELECT * FROM trips ORDER BY trip_key')).toMatchObject([
    { trip_id: 't1', visits: 2, first_visit: new Date('2026-01-05T08:16Z'), last_visit: new Date('2026-01-05T08:31Z') },
    { trip_id: 't2', status: 'cancelled', visits: 0 },
  ]);
}

describe('on a PostgreSQL server', () => {
  let postgres: TestPostgres;
  let db: Database;
  beforeAll(async () => {
    postgres = await startPostgres();
    db = new Database(postgres.url);
    await fill(db);
  });
  afterAll(() => db?.close().then(postgres.stop));

  const run = (...args: string[]) => runLinepulse(args, { env: { DATABASE_URL: postgres.url } });
  async function exported(...args: string[]) {
    const { stdout, stderr } = await run('export', ...args);
    expect(stdout[0], stderr).toBe('\ufeff');
    return Papa.parse<Record<string, string>>(stdout.slice(1), { header: true, skipEmptyLines: true }).data;
  }

  it('has views for SQL', () => expectViews(db));

  it('reports a table in which feed text stays text', async () => {
    const { stdout } = await run('report', '--date', '5 Jan 2026', '--late', '2m');
    expect(stdout).toContain('On time is from 1 min early to 2 min late, at timepoints.');
    expect(stdout).toMatch(/^=7 \[2J +50.0 % +0.0 % +50.0 % +210 s +33.3 % +2 +6 +1 +2 +1 +0$/m);
    expect(stdout).toMatch(/^Night +– +– +– +– +0.0 % +0 +2 +0 +1 +0 +1 +never seen$/m);
  });

  it('finds a line by its name, and refuses a date that can be read two ways', async () => {
    const rows = parseJsonLines((await run('report', '--line', 'night', '--by', 'Station', '--json')).stdout);
    expect(rows).toMatchObject([
      { station: 'A', missed: 1 },
      { station: 'D', missed: 1 },
    ]);
    expect(await run('report', '--date', '5/1/2026')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('year first'),
    });
  });

  it('reports other figures, as a table, as CSV and as a page', async () => {
    const report = async (options: string) => (await run('report', ...options.split(' '))).stdout;
    expect(await report('--about trips-not-run')).toMatch(/^2026-01-05 +\d\d:\d\d +=7 \[2J +t2 +cancelled$/m);
    expect(await report('--about running-times --between ends --by band --compare previous')).toMatch(
      /compared with the figures on 2026-01-04\nThere are none\.$/m,
    );
    expect(await report('--by week,line --format csv')).toMatch(
      /^\ufeffagency,.*,week,month\r\n.*,'=7.*,2026-01-05,\r\n/s,
    );
    expect(await report('--format html')).toMatch(/^<!doctype html>.*On time<b>50\.0 %/s);
    expect(await run('report', '--about', 'crowding', '--late', '2m')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--late does not go with --about crowding'),
    });
  });

  it('exports visits and trips as TIDES', async () => {
    const visits = await exported('visits');
    const key = { service_date: '2026-01-05', trip_id_performed: 't1~20260105' };
    expect(Object.keys(visits[0] ?? {})).toHaveLength(31);
    expect(visits).toMatchObject([
      {
        ...key,
        trip_stop_sequence: '1',
        scheduled_stop_sequence: '2',
        dwell: '60',
        timepoint: 'true',
        actual_departure_time: '2026-01-05T08:16:00Z',
      },
      { trip_stop_sequence: '2', schedule_relationship: 'Skipped', actual_arrival_time: '' },
      { trip_stop_sequence: '3', schedule_relationship: 'Scheduled', stop_id: 'D' },
    ]);
    expect(await exported('trips', '--date', '2026-01-05')).toMatchObject([
      {
        ...{
          ...key,
          vehicle_id: 'unknown',
          route_type: 'Local Bus Service',
          direction_id: '1',
          trip_start_stop_id: 'A',
        },
        ...{
          schedule_trip_start: '2026-01-05T08:00:00Z',
          actual_trip_start: '',
          actual_trip_end: '2026-01-05T08:31:00Z',
        },
      },
      { trip_id_scheduled: 't2', schedule_relationship: 'Canceled' },
    ]);
  });

  it('exports windows and positions, with numbers as numbers and no formulas', async () => {
    expect(await exported('windows', '--step', 'day')).toMatchObject([
      { start: '2026-01-05T00:00:00Z', id: 'r1', name: "'=7\u001b[2J", mean: '97.5', p50: '60', min: '-30' },
    ]);
    expect(await exported('positions', '--from', '2026-01-05 08:00')).toMatchObject([
      { vehicle: "'@SUM(A1)", lon: '-24.9', delay: '-30', bearing: '' },
    ]);
  });
});

it('has the same views and figures in the embedded database, with no up running', { timeout: 180_000 }, async () => {
  const dataDir = scratchFolder();
  const { databaseUrl, stop } = await startDatabaseOnly(embeddedOptions(dataDir));
  const db = new Database(databaseUrl);
  try {
    await fill(db);
    await expectViews(db);
    expect(await keepFilesReady(readerOf(db, Date.now, scratchFolder()), { id: 'city' })).toBe(1);
  } finally {
    await db.close().then(stop);
  }
  const { stdout } = await runLinepulse(['report', '--data-dir', dataDir, '--by', 'network', '--json']);
  expect(parseJsonLines(stdout)).toMatchObject([{ onTime: 1, late: 1, planned: 8 }]);
});

it('says so when there is no history', async () => {
  const outcome = await runLinepulse(['report', '--data-dir', join(scratchFolder(), 'none')]);
  expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining('There is no history') });
});
