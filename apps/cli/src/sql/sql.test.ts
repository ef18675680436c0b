import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '@linepulse/base';
import { networkWith } from '@linepulse/config';
import { openDuckDb, parquetFiles, withConnection } from '@linepulse/history';
import { createCity } from '@linepulse/simulator';
import { importTimetable } from '@linepulse/timetable';
import { runLinepulse, startLinepulse } from '@linepulse/tools/testing/cli';
import { parseJsonLines } from '@linepulse/tools/testing/corpus';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { feedBody } from '@linepulse/tools/testing/feeds';
import { scratchFolder, useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it, onTestFinished } from 'vitest';
import { importHistory } from '../import/import-history.ts';
import { answerSql } from './query.ts';
import { VIEWS } from './views.ts';

const runtimes = useRuntimes();
const city = createCity({ lines: 2, vehicles: 4 });
const { signal } = new AbortController();
const FORMULA = '=1+1, "quoted"';

async function installation() {
  const runtime = await runtimes.open();
  const { db, dataDir, options } = runtime;
  const gtfs = join(scratchFolder(), 'gtfs.zip');
  writeFileSync(gtfs, city.timetableZip(2026));
  const timetables = [await importTimetable(gtfs)];
  const add = (bodies: Uint8Array[]) => {
    const inputs = bodies.map((bytes) => ({ name: 'body', bytes }));
    const network = networkWith({ id: 'city', feeds: [] });
    return importHistory({ ...runtime, ...options, network, inputs, timetables, signal, threads: 1 });
  };
  const addMinutes = (from: number) =>
    add(
      range(8).flatMap((index) =>
        [city.tripUpdates, city.vehiclePositions].map((make) => make(T + 60 * (from + index))),
      ),
    );
  async function ask(sql: string) {
    const rows: unknown[][] = [];
    await answerSql({ db, dataDir, signal, onProgress() {} }, sql, async ({ pages }) => {
      for await (const page of pages) rows.push(...page);
    });
    return rows;
  }
  await addMinutes(0);
  const cli = { cwd: scratchFolder(), env: { DATABASE_URL: options.databaseUrl } };
  return { db, dataDir, add, addMinutes, ask, cli };
}

it("has the views' columns and rows, also after they changed or a copy was damaged", async () => {
  const { db, dataDir, addMinutes, ask } = await installation();
  async function expectSame(view: string) {
    const rows = await db.query<Record<string, unknown>>(`SELECT * FROM ${view}`);
    const columns = Object.keys(rows[0] ?? {});
    expect((await ask(`DESCRIBE ${view}`)).map(([name]) => name)).toEqual(columns);
    const counts = `SELECT ARRAY[count(*), ${columns.map((name) => `count(DISTINCT "${name}")`)}]::integer[] AS counts FROM ${view}`;
    expect(await ask(counts)).toEqual((await db.query<{ counts: number[] }>(counts)).map((row) => [row.counts]));
  }
  for (const view of Object.keys(VIEWS)) await expectSame(view);
  await addMinutes(8);
  for (const view of Object.keys(VIEWS)) await expectSame(view);
  const folder = join(dataDir, 'history/sql/trips');
  expect(readdirSync(folder)).toHaveLength(1);
  for (const name of readdirSync(folder)) writeFileSync(join(folder, name), 'damaged');
  await expectSame('trips');
});

it('reaches no file, and changes nothing', async () => {
  const { ask } = await installation();
  const folder = scratchFolder();
  const [own, made] = [join(folder, 'own.csv'), join(folder, 'made')];
  writeFileSync(own, 'word\nprivate\n');
  for (const from of [
    `'${own}'`,
    `read_text('${own}')`,
    `read_csv('${own}')`,
    `glob('${folder}/*')`,
    `query('FROM ''${own}''')`,
  ]) {
    await expect(ask(`SELECT * FROM trips, ${from}`)).rejects.toThrow(/disabled by configuration/);
  }
  for (const sql of [
    `COPY trips TO '${made}'`,
    `ATTACH '${made}'`,
    'DROP VIEW trips',
    'SELECT 1; SELECT 2',
    'SET threads = 1',
  ]) {
    await expect(ask(sql)).rejects.toThrow('Only one SELECT');
  }
  expect(existsSync(made)).toBe(false);
  const settings = [
    'enable_external_access',
    'autoload_known_extensions',
    'autoinstall_known_extensions',
    'lock_configuration',
  ];
  expect(await ask(`SELECT ${settings.map((name) => `current_setting('${name}')`)}`)).toEqual([
    [false, false, false, true],
  ]);
});

it('gives typed columns, and text as it is, in sql and in Parquet', async () => {
  const { add, cli } = await installation();
  await add([feedBody({ time: T + 3_600, vehicles: [{ id: FORMULA, lat: 60, lon: 24 }] })]);
  const { stdout } = await runLinepulse(
    ['sql', 'SELECT vehicle, time, lat FROM positions WHERE lat = 60', '--json'],
    cli,
  );
  expect(parseJsonLines(stdout)).toEqual([{ vehicle: FORMULA, time: '2026-01-05T09:00:00Z', lat: 60 }]);

  const duckDb = await openDuckDb(scratchFolder());
  onTestFinished(() => duckDb.closeSync());
  async function exported(table: string, select: string) {
    const path = join(cli.cwd, `${table}.parquet`);
    const { code, stderr } = await runLinepulse(['export', table, '--format', 'parquet', '--output', path], cli);
    expect([code, stderr]).toEqual([0, '']);
    return withConnection(duckDb, async (one) =>
      (await one.runAndReadAll(`FROM ${parquetFiles([path])} ${select}`)).getRows(),
    );
  }
  const TIME = 'TIMESTAMP WITH TIME ZONE';
  expect(await exported('positions', 'SELECT vehicle, typeof(time) WHERE lat = 60')).toEqual([[FORMULA, TIME]]);
  expect(await exported('windows', 'SELECT DISTINCT typeof(mean), typeof(id)')).toEqual([['DOUBLE', 'VARCHAR']]);
  await runLinepulse(['export', 'visits', '--output', 'visits.csv'], cli);
  const rowCount = readFileSync(join(cli.cwd, 'visits.csv'), 'utf8').trim().split('\n').length - 1;
  const select = 'SELECT count(*)::integer, typeof(max(service_date)), typeof(max(actual_departure_time))';
  expect(await exported('visits', select)).toEqual([[rowCount, 'DATE', TIME]]);
});

it('serves the same history with up --offline, which needs no feed', async () => {
  const { cli } = await installation();
  const up = startLinepulse(['up', '--offline', '--port', '0'], cli);
  onTestFinished(async () => void (await up.stop()));
  const [, url] = await up.prints(/running at (\S+)/);
  const get = async (path: string) => (await fetch(`${url}/api/v1/networks/city${path}`)).json();
  const latestTime = '2026-01-05T08:07:00Z';
  expect(await get('')).toMatchObject({ origin: 'stored', latestTime, timetable: { state: 'ready' } });
  const { stdout } = await runLinepulse(['report', '--json'], cli);
  expect(parseJsonLines(stdout)).toHaveLength(2);
  expect(await get('/punctuality?by=line')).toMatchObject({ data: expect.arrayContaining(parseJsonLines(stdout)) });
});
