import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { ExplainedError } from '@linepulse/base';
import type { Source } from '@linepulse/config';
import { Commit } from '@linepulse/engine';
import { History, type HistorySource } from '@linepulse/history';
import { DAY, HOUR, MINUTE } from '@linepulse/model';
import { readTimetableChecks, writeSourceStatus, writeTimetableCheck } from '@linepulse/pipeline';
import { createLogger } from '@linepulse/telemetry';
import { type FeedServer, type Reply, startFeedServer } from '@linepulse/tools/testing/feed-server';
import {
  scratchFolder,
  type TestRuntime,
  testConfig,
  testNetwork,
  useRuntimes,
} from '@linepulse/tools/testing/runtime';
import { type Tables, timetableFiles, timetableZip } from '@linepulse/tools/testing/timetables';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { checkTimetable } from './check.ts';
import { startTimetables } from './index.ts';
import { ProgressDisplay } from './progress.ts';
import { openTimetable } from './source.ts';

const runtimes = useRuntimes();
const log = createLogger({ level: 'silent' });
const eventually = (check: () => Promise<unknown>) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

let server: FeedServer;
let nowMs: number;
beforeEach(async () => {
  server = await startFeedServer();
  nowMs = Date.parse('2027-03-01T10:00:00Z');
});
afterEach(() => server.close());

/** Each timetable has one trip, by which the tests know it. */
const tablesWith = (trip: string, more: Tables = {}): Tables => ({ calls: { [trip]: 'A 08:00, B 08:10' }, ...more });
const zipWith = (trip: string, more?: Tables): Reply => ({
  body: timetableZip(tablesWith(trip, more)),
  headers: { etag: `"${trip}"` },
});
const tripsOf = (timetables: Awaited<ReturnType<TestRuntime['timetables']['inUse']>>) =>
  timetables.map((timetable) => timetable.tripsOfLine('r1')[0]?.id);
const tripsInUse = async ({ timetables }: TestRuntime) => tripsOf(await timetables.inUse('city'));

async function city(location: string, headers: Source['headers'] = {}) {
  const network = testNetwork({ gtfs: { location, headers } });
  const runtime = await runtimes.open({ config: testConfig([network]), clock: () => nowMs });
  return {
    runtime,
    status: () => runtime.timetables.status('city'),
    /** Runs the job, which does nothing unless a check is due. A failure is known by its code. */
    checkAfter(seconds: number) {
      nowMs += seconds * 1000;
      return checkTimetable(runtime, network, new AbortController().signal).catch((error) =>
        error instanceof ExplainedError ? error.code : Promise.reject(error),
      );
    },
  };
}

async function judgedBy(source: HistorySource, date: string) {
  const timetable = await (await History.open(source, { id: 'city' })).timetableOn(date);
  return timetable ? [timetable] : [];
}

describe('a timetable at a URL', () => {
  it('is asked for daily with conditions, and swapped whole for every process', async () => {
    const url = server.serve('/gtfs.zip', zipWith('old'), zipWith('old'), zipWith('new'));
    const { runtime, checkAfter, status } = await city(url, { 'x-key': 'k-12345678' });
    const other = await runtimes.open(runtime.options);
    await checkAfter(0);
    expect(await tripsInUse(other)).toEqual(['old']);
    await checkAfter(DAY - 1);
    await checkAfter(1);
    await checkAfter(DAY);

    expect(server.requests().map(({ status, headers }) => [status, headers['x-key']])).toEqual([
      [200, 'k-12345678'],
      [304, 'k-12345678'],
      [200, 'k-12345678'],
    ]);
    expect(await tripsInUse(other)).toEqual(['new', 'old']);
    expect(await status()).toMatchObject({ state: 'ready', inForce: { timetable: { stopTimeCount: 2 } } });
  });

  it('is fetched whole and imported once more if an earlier importer read it', async () => {
    const { runtime, checkAfter } = await city(server.serve('/gtfs.zip', zipWith('old')));
    await checkAfter(0);
    const { last } = await readTimetableChecks(runtime.broker, 'city');
    if (!last?.imported) throw new Error('Nothing was imported');
    await writeTimetableCheck(runtime.broker, 'city', { ...last, imported: { ...last.imported, edition: undefined } });

    expect([await checkAfter(1), await checkAfter(1)]).toEqual(['unchanged', null]);
    expect(server.requests().map(({ status }) => status)).toEqual([200, 200]);
    expect((await readTimetableChecks(runtime.broker, 'city')).last?.imported).toMatchObject({ edition: 2 });
  });

  it('stays when the next one is a web page, half a zip or without stop times', async () => {
    const good = timetableZip(tablesWith('new'));
    const url = server.serve(
      '/gtfs.zip',
      zipWith('old'),
      { body: '<html>Bad key k-12345678</html>', headers: { etag: '"page"' } },
      { body: good.subarray(0, 300) },
      zipWith('names', { stop_times: null }),
      { body: good },
    );
    const { runtime, checkAfter, status } = await city(`${url}?token=k-12345678`);
    await checkAfter(0);
    for (const code of ['timetable-not-zip', 'timetable-damaged', 'timetable-no-stop-times']) {
      expect(await checkAfter(DAY)).toBe(code);
      expect(await status()).toMatchObject({ state: 'failed', error: { code, advice: expect.any(String) } });
      expect(JSON.stringify(await status())).not.toContain('k-123');
      expect(await tripsInUse(runtime)).toEqual(['old']);
    }
    await checkAfter(HOUR);
    expect(server.requests().at(-1)?.headers['if-none-match']).toBe('"old"');
    expect(await status()).toMatchObject({ state: 'ready', error: null });
  });

  it('is tried again with backoff, and no sooner than the server asks', async () => {
    const busy = { status: 503, headers: { 'retry-after': '600' } };
    const { checkAfter } = await city(server.serve('/gtfs.zip', { status: 500 }, { status: 500 }, busy));
    const counts: number[] = [];
    for (const seconds of [0, 9, 1, 19, 1, 599, 1]) {
      await checkAfter(seconds);
      counts.push(server.requests().length);
    }
    expect(counts).toEqual([1, 1, 2, 2, 3, 3, 4]);
  });

  it('has one delayed job, for its next check', async () => {
    const { runtime, checkAfter } = await city(server.serve('/gtfs.zip', { status: 500 }, zipWith('old')));
    const delays = async () => (await runtime.broker.queue('timetable').getDelayed()).map(({ delay }) => delay / 1000);
    expect([await checkAfter(0), await delays()]).toEqual(['server-error', [10]]);
    expect([await checkAfter(10), await delays()]).toEqual(['imported', [DAY]]);
    expect([await checkAfter(10), await checkAfter(DAY), await delays()]).toEqual([null, 'unchanged', [DAY]]);
  });

  it('is checked sooner when trips stop matching, but not too often', async () => {
    const { runtime, checkAfter } = await city(server.serve('/gtfs.zip', zipWith('old')));
    await checkAfter(0);
    const commit = new Commit();
    writeSourceStatus(commit, runtime.broker.keys('city'), 'trips', { matchedShare: 0.4 });
    await commit.run(runtime.broker.redis);
    const counts: number[] = [];
    for (const seconds of [14 * MINUTE, MINUTE, HOUR, HOUR, DAY]) {
      await checkAfter(seconds);
      counts.push(server.requests().length);
    }
    expect(counts).toEqual([1, 2, 2, 3, 4]);
    expect(server.requests().map(({ status }) => status)).toEqual([200, 304, 304, 200]);
  });

  it('waits for its dates, and each day keeps its timetable though Redis is emptied', async () => {
    const later = { calendar_dates: [{ service_id: 'daily', date: 20270310, exception_type: 1 }] };
    const { runtime, checkAfter, status } = await city(
      server.serve('/gtfs.zip', zipWith('old'), zipWith('new', later)),
    );
    await checkAfter(0);
    await checkAfter(DAY);
    expect(await tripsInUse(runtime)).toEqual(['old', 'new']);
    expect((await status()).waiting?.startsAtMs).toBe(Date.parse('2027-03-10T00:00:00Z'));

    nowMs = Date.parse('2027-03-10T00:00:00Z');
    const onEmptyRedis = await runtimes.open({ ...runtime.options, redisPrefix: `${runtime.broker.prefix}-emptied` });
    expect(await tripsInUse(onEmptyRedis)).toEqual(['new', 'old']);
    expect(tripsOf(await judgedBy(onEmptyRedis, '20270309'))).toEqual(['old']);
    expect(tripsOf(await judgedBy(onEmptyRedis, '20270310'))).toEqual(['new']);
  });

  it('leaves memory when unused, and the database when nothing kept refers to it', async () => {
    const { runtime, checkAfter } = await city(server.serve('/gtfs.zip', zipWith('old'), zipWith('new')));
    await checkAfter(0);
    const [old] = await runtime.timetables.inUse('city');
    await checkAfter(DAY);
    expect((await runtime.timetables.inUse('city'))[1]).toBe(old);

    await checkAfter(8 * DAY);
    expect(await tripsInUse(runtime)).toEqual(['new']);
    const [loadedAgain] = await judgedBy(runtime, '20270301');
    expect(loadedAgain?.id).toBe(old?.id);
    expect(loadedAgain).not.toBe(old);

    await checkAfter(410 * DAY);
    await expect(runtime.timetables.get(old?.id ?? '')).rejects.toThrow('not in the database');
    expect(await tripsInUse(await runtimes.open(runtime.options))).toEqual(['new']);
  });

  it('goes on serving without the database, and not without its line in the config', async () => {
    const { runtime, checkAfter } = await city(server.serve('/gtfs.zip', zipWith('old')));
    await checkAfter(0);
    expect(await tripsInUse(await runtimes.open({ ...runtime.options, config: testConfig() }))).toEqual([]);

    await tripsInUse(runtime);
    await runtime.db.query('DROP TABLE timetable_releases, timetable_parts');
    await runtime.broker.redis.del(await runtime.broker.redis.keys(`${runtime.broker.prefix}:*`));
    nowMs += HOUR * 1000;
    expect(await tripsInUse(runtime)).toEqual(['old']);
  });
});

describe('the running job', () => {
  const role = (runtime: Parameters<typeof startTimetables>[0]) => startTimetables(runtime, 100);

  it('imports a folder at start-up, and again when it changes', async () => {
    const folder = scratchFolder();
    const save = (trip: string) => {
      for (const [name, bytes] of Object.entries(timetableFiles(tablesWith(trip)))) {
        writeFileSync(join(folder, name), bytes);
      }
    };
    save('old');
    const { runtime, status } = await city(folder);
    expect((await status()).state).toBe('importing');
    await runtime.start(role);
    await eventually(async () => expect((await status()).state).toBe('ready'));

    nowMs += 1000;
    save('new');
    await eventually(async () => expect(await tripsInUse(runtime)).toEqual(['new', 'old']));
  });

  it('downloads once among fetchers, shows progress, and leaves the work to another when stopped', async () => {
    const { runtime, status } = await city(
      server.serve('/gtfs.zip', { ...zipWith('t1'), fault: 'stall' }, zipWith('t1')),
    );
    const first = await runtime.start(role);
    await eventually(async () => expect((await status()).progress?.fraction).toBeCloseTo(0.5, 1));
    await (await runtimes.open(runtime.options)).start(role, role);
    await first.stop();

    await eventually(async () => expect((await status()).state).toBe('ready'));
    expect(server.requests()).toHaveLength(2);
  });
});

describe('for a command', () => {
  it('opens a URL', async () => {
    const timetable = await openTimetable(server.serve('/gtfs.zip', zipWith('t1')), log);
    expect(timetable.trip('t1')?.departures).toEqual([28_800, 29_400]);
  });

  it.each([true, false])('draws a bar only on a terminal (%s)', (isTTY) => {
    const stderr = Object.assign(new PassThrough(), { isTTY, columns: 80 });
    const display = new ProgressDisplay('Timetable', log, stderr);
    display.show({ step: 'reading', fraction: 0.5 });
    display.close();
    expect(String(stderr.read()).includes('░ Timetable: reading, 50 %')).toBe(isTTY);
  });
});
