import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Archive } from '@linepulse/archiver';
import { range } from '@linepulse/base';
import { networkWith } from '@linepulse/config';
import { History } from '@linepulse/history';
import { DAY, HOUR, MINUTE } from '@linepulse/model';
import { hashOfLine } from '@linepulse/observing';
import type { Runtime } from '@linepulse/pipeline';
import { createCity } from '@linepulse/simulator';
import { storeWatches } from '@linepulse/statistics/visits';
import { loadReleases } from '@linepulse/store';
import { importTimetable, serializeTimetable, type Timetable } from '@linepulse/timetable';
import { runLinepulse } from '@linepulse/tools/testing/cli';
import { corpusIsAbsent, corpusPath, parseJsonLines } from '@linepulse/tools/testing/corpus';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { scratchFolder, useRuntimes } from '@linepulse/tools/testing/runtime';
import { zipSync } from 'fflate';
import { beforeEach, describe, expect, it } from 'vitest';
import { Lifetime } from '../lifetime.ts';
import { perform } from '../replay/perform.ts';
import { scriptOfFiles } from '../replay/script.ts';
import { type Import, importHistory } from './import-history.ts';

const runtimes = useRuntimes();
const city = createCity({ lines: 2, vehicles: 6, messy: true });
let timetable: Timetable;
let gtfs: string;

function folderOf(files: Record<string, Uint8Array | string>): string {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

const zipOfYear = (year: number) => join(folderOf({ 'gtfs.zip': city.timetableZip(year) }), 'gtfs.zip');

beforeEach(async () => {
  gtfs = zipOfYear(2026);
  timetable = await importTimetable(gtfs);
});

const minutes = (from: number, to: number) => range(to - from).map((index) => T + (from + index) * MINUTE);
const filesAt = (times: number[], nameOf = (feed: string, time: number) => `${feed}/${time}.pb`) =>
  Object.fromEntries(
    times.flatMap((time) => [
      [nameOf('imported-trips', time), city.tripUpdates(time)],
      [nameOf('imported-vehicles', time + 5), city.vehiclePositions(time + 5)],
    ]),
  );
const bodiesAt = (times: number[]) => Object.entries(filesAt(times)).map(([name, bytes]) => ({ name, bytes }));

type Opened = Awaited<ReturnType<typeof runtimes.open>>;

function importInto(
  { db, config, dataDir, options }: Opened,
  id: string,
  job: Pick<Import, 'inputs'> & Partial<Import>,
) {
  const [network, { signal }] = [networkWith({ id, feeds: [] }), new AbortController()];
  const { databaseUrl } = options;
  return importHistory({
    db,
    config,
    dataDir,
    databaseUrl,
    network,
    signal,
    timetables: [timetable],
    threads: 1,
    ...job,
  });
}

/** A replay sums up no hours or days. */
const WINDOWS = "(SELECT * FROM delay_windows WHERE tier = 'window')";
/** Our own forecasts learn from all that came before, and a span has only its warm-up. */
const ACCURACY = "(SELECT * FROM accuracy_counts WHERE source = 'feed')";

async function rowsOf({ db }: Runtime, network: string) {
  const rows = async (table: string) => {
    // A position's id only numbers the rows of the table.
    const sql = `SELECT (to_jsonb(one) - 'network' - '${table === 'positions' ? 'id' : ''}')::text AS row FROM ${table} one WHERE network = $1 ORDER BY 1`;
    return (await db.query<{ row: string }>(sql, [network])).map(({ row }) => row);
  };
  const tables = ['stop_visits', 'trips', WINDOWS, 'positions', 'feed_watches', ACCURACY] as const;
  return Object.fromEntries(await Promise.all(tables.map(async (table) => [table, await rows(table)] as const)));
}

async function replayed(runtime: Opened, paths: string[]) {
  const script = await scriptOfFiles(paths, gtfs, runtime.log);
  await Lifetime.run((lifetime) => perform(lifetime, { script, services: runtime.options }));
  const rows = await rowsOf(runtime, 'replay');
  for (const table of ['stop_visits', WINDOWS, 'positions']) expect(rows[table]).not.toEqual([]);
  return rows;
}

it('gives the rows of the workers, over several spans, across an outage, and when run again', async () => {
  const runtime = await runtimes.open();
  // Fixes are one and two minutes apart by turns, and two at eight o'clock, when speeds are learnt anew.
  const folder = folderOf(filesAt([...minutes(-140, 75), ...minutes(95, 105)].filter((_, index) => index % 3 !== 1)));
  const live = await replayed(runtime, [join(folder, 'imported-trips'), join(folder, 'imported-vehicles')]);
  await importInto(runtime, 'city', { inputs: [folder], threads: 2 });
  expect(await rowsOf(runtime, 'city'), 'in two spans').toEqual(live);
  await importInto(runtime, 'city', { inputs: [folder] });
  expect(await rowsOf(runtime, 'city')).toEqual(live);
});

it('gives the rows of the workers from HFP files that overlap', async () => {
  const runtime = await runtimes.open();
  const linesOf = (from: number, to: number) =>
    [...city.hfpMessages(T + from, T + to)]
      .map(({ time, topic, payload }) => `${new Date(time * 1000).toISOString()} ${topic} ${payload}\n`)
      .join('');
  const live = await replayed(runtime, [join(folderOf({ 'imported-hfp.hfp': linesOf(0, 600) }), 'imported-hfp.hfp')]);
  const inputs = [folderOf({ 'a.log.gz': gzipSync(linesOf(250, 600)), 'b.txt': linesOf(0, 400) })];
  await importInto(runtime, 'city', { inputs });
  expect(await rowsOf(runtime, 'city')).toEqual(live);
});

it('reads archives as people keep them, and names what it leaves out', async () => {
  const runtime = await runtimes.open();
  await importInto(runtime, 'tidy', { inputs: bodiesAt(minutes(0, 30)) });

  const byDate = (_feed: string, time: number) =>
    `day=2026-01-05/hour=08/${new Date(time * 1000).toISOString().replaceAll(':', '')}.pb.gz`;
  const gzipped = Object.entries(filesAt(minutes(0, 12), byDate)).map(([name, bytes]) => [name, gzipSync(bytes)]);
  const tar = (times: number[], flags: string) =>
    execFileSync('tar', [flags, '-', '-C', folderOf(filesAt(times)), '.']);
  const folder = folderOf({
    ...Object.fromEntries(gzipped),
    'old/second.tar.gz': tar(minutes(8, 20), '-czf'),
    'third.zip': zipSync({ 'inner.zip': zipSync(filesAt(minutes(18, 25), (feed, time) => `${feed.at(-2)}${time}`)) }),
    'fourth.tar': tar(minutes(25, 30), '-cf'),
    'cut.pb.gz': gzipSync(city.tripUpdates(T + HOUR)).subarray(0, 200),
    'cut.tar.gz': tar(minutes(0, 2), '-czf').subarray(0, 700),
    'cut.zip': zipSync(filesAt([T + HOUR])).subarray(0, 300),
    'gtfs.zip': readFileSync(gtfs),
    'notes.txt': 'Recorded on the roof',
    'outage.pb': '<html>Down for repairs</html>',
  });
  const { feeds, leftOut } = await importInto(runtime, 'messy', { inputs: [folder], threads: 2 });
  expect(feeds).toMatchObject([
    { id: 'imported-trips', bodies: 30 },
    { id: 'imported-vehicles', bodies: 30 },
  ]);
  expect(leftOut.count).toBe(6);
  expect(leftOut.first.map(({ name }) => name.slice(folder.length + 1))).toEqual([
    'cut.pb.gz',
    'cut.tar.gz',
    'cut.zip',
    'gtfs.zip',
    'notes.txt',
  ]);
  expect(await rowsOf(runtime, 'messy')).toEqual(await rowsOf(runtime, 'tidy'));
});

it('gives each row once after a stop half-way, and after parts were imported first', async () => {
  const runtime = await runtimes.open();
  const inputs = bodiesAt(minutes(0, 40));
  await importInto(runtime, 'once', { inputs });
  const stopping = new AbortController();
  const onProgress: Import['onProgress'] = (now) => now.step === 'playing' && now.fraction > 0.7 && stopping.abort();
  await expect(importInto(runtime, 'city', { inputs, onProgress, signal: stopping.signal })).rejects.toThrow('abort');
  await importInto(runtime, 'city', { inputs: bodiesAt(minutes(0, 22)) });
  await importInto(runtime, 'city', { inputs });
  const once = await rowsOf(runtime, 'once');
  expect(await rowsOf(runtime, 'city')).toEqual(once);

  // A position is stored once, and at the start of a part no trip has yet been worked out for it.
  await importInto(runtime, 'late', { inputs: bodiesAt(minutes(25, 40)) });
  await importInto(runtime, 'late', { inputs });
  expect({ ...(await rowsOf(runtime, 'late')), positions: once.positions }).toEqual(once);
});

it('gives each day its timetable, and leaves alone the one in force and the time that was watched live', async () => {
  const runtime = await runtimes.open();
  const [old, inForce] = [await importTimetable(zipOfYear(2022)), await importTimetable(zipOfYear(2040))];
  await runtime.timetables.adopt('city', inForce);
  const lineHashes = [...timetable.lines.keys()].map(hashOfLine);
  const watch = {
    feed: 'live',
    date: '20260105',
    stretch: [T + 10 * MINUTE, T + HOUR] as [number, number],
    lineHashes,
  };
  await storeWatches(runtime.db, 'city', [watch], Date.now());

  const yearsAgo = 4 * 364 * DAY;
  const inputs = bodiesAt([...minutes(0, 20), ...minutes(0, 5).map((time) => time - yearsAgo)]);
  const { meetsOthers, uncoveredDates } = await importInto(runtime, 'city', { inputs, timetables: [timetable, old] });
  expect([meetsOthers.live, uncoveredDates]).toEqual([true, []]);
  const history = await History.open(runtime, { id: 'city' });
  expect((await history.timetableOn('20220110'))?.id).toBe(old.id);
  expect((await history.timetableOn('20260105'))?.id).toBe(timetable.id);
  expect((await loadReleases(runtime.db, 'city')).map((release) => release.timetable.id)).toEqual([inForce.id]);
  const sql = "SELECT extract(epoch FROM max(start))::float8 AS last FROM window_spans WHERE tier = 'window'";
  expect(await runtime.db.query(sql)).toEqual([{ last: T + 5 * MINUTE }]);
});

it('reads our own archive, with its feeds and timetables', async () => {
  const runtime = await runtimes.open();
  const archive = Archive.of(scratchFolder(), 'city');
  const entries = minutes(0, 15).map((time, index) => ({
    id: `${index + 1}-0`,
    feed: 'imported-trips',
    format: 'gtfs-realtime',
    time,
    receivedAtMs: time * 1000,
    timetableIds: [timetable.id],
    gzipped: gzipSync(city.tripUpdates(time)),
  }));
  const { shards: _shards, ...pipeline } = runtime.config.pipeline;
  const settings = { ...pipeline, feeds: ['imported-trips'], timeZone: null };
  await archive.keepTimetable(timetable.id, Date.now(), async () => serializeTimetable(timetable));
  for (const some of [entries.slice(0, 9), entries.slice(7)])
    await archive.addSegment({ settings, entries: some }, Date.now());
  const { leftOut } = await importInto(runtime, 'archived', { inputs: [archive.folder], timetables: [] });
  await importInto(runtime, 'city', {
    inputs: entries.map(({ time, gzipped }) => ({ name: `${time}`, bytes: gzipped })),
  });
  expect(leftOut.count).toBe(0);
  expect(await rowsOf(runtime, 'archived')).toEqual(await rowsOf(runtime, 'city'));
});

describe.skipIf(corpusIsAbsent)('a real recording gives the figures that report takes straight from it', () => {
  async function expectSameFigures(folder: string, feed: string, gtfs: string) {
    const dataDir = scratchFolder();
    const [imported, straight] = await Promise.all([
      runLinepulse(['import', folder, '--gtfs', gtfs, '--data-dir', dataDir]),
      runLinepulse(['report', join(folder, feed), '--gtfs', gtfs, '--json']),
    ]);
    expect(imported.stdout).toContain('linepulse up --offline');
    const stored = await runLinepulse(['report', '--json', '--data-dir', dataDir]);
    expect(stored.stdout).toBe(straight.stdout);
    return parseJsonLines(stored.stdout).filter(({ status }) => status !== 'not-in-timetable');
  }

  it("for Auckland's three timetabled lines, with no trip missed outside its two hours", async () => {
    const folder = corpusPath('recordings', 'auckland');
    const rows = await expectSameFigures(folder, 'trip-updates', join(folder, 'gtfs-3-routes.zip'));
    expect(rows.map(({ lineName }) => lineName)).toEqual(['005', '007', '008']);
    for (const row of rows) {
      expect(row).toMatchObject({ status: 'measured', from: '2016-05-19', to: '2016-05-19', tripsNeverSeen: 0 });
      expect(row.completeness).toBeGreaterThan(0.5);
      expect(row.unwatched).toBeGreaterThan(0);
    }
  });

  // The two folders are one feed, with and without stop statuses. The import must find that out.
  it("for Washington's first hour", async () => {
    const [whole, folder] = [corpusPath('recordings', 'washington'), scratchFolder()];
    for (const feed of ['coordinates-only', 'vehicle-positions']) {
      for (const name of readdirSync(join(whole, feed)).sort().slice(0, 360))
        cpSync(join(whole, feed, name), join(folder, feed, name));
    }
    const rows = await expectSameFigures(folder, 'coordinates-only', join(whole, 'gtfs.zip'));
    expect(rows.map(({ status }) => status)).toEqual(['measured', 'measured', 'measured']);
  });
});
