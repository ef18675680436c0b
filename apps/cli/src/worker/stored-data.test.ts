import { execFile } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Archive } from '@linepulse/archiver';
import { at } from '@linepulse/base';
import { loadConfig } from '@linepulse/config';
import { addGeometryViews } from '@linepulse/statistics/positions';
import { serveApi } from '@linepulse/tools/testing/api';
import { runLinepulse } from '@linepulse/tools/testing/cli';
import { testDatabase } from '@linepulse/tools/testing/databases';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { feedBody } from '@linepulse/tools/testing/feeds';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { testFeedServer } from '@linepulse/tools/testing/polling';
import { inTurn } from '@linepulse/tools/testing/recorded-feed';
import { scratchFolder, type TestRuntime, useRuntimes } from '@linepulse/tools/testing/runtime';
import { findPostgres } from '@linepulse/tools/testing/services/programs';
import { timetableZip } from '@linepulse/tools/testing/timetables';
import { unzipSync, zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { ROLES } from '../roles.ts';

const runtimes = useRuntimes();
const CLOSED = 'windows?from=2026-01-05T08:00:00Z&to=2026-01-05T08:05:00Z';

const poll = (number: number) =>
  feedBody({ time: T + number * 100, trips: [{ tripId: 't1', stops: [{ stop: 'B', time: T + 660 + number * 30 }] }] });

/** A deployment that has stored one window, a timetable and an archive, and then stopped. */
async function usedDeployment(): Promise<TestRuntime> {
  const dataDir = scratchFolder();
  const trips = { url: (await testFeedServer()).serve('/feed', inTurn(4, poll)), interval: '1s' };
  writeFileSync(join(dataDir, 'gtfs.zip'), timetableZip({ calls: { t1: 'A 07:50, B 08:10, C 08:20' } }));
  const file = join(dataDir, 'linepulse.yaml');
  writeFileSync(file, JSON.stringify({ networks: { city: { gtfs: 'gtfs.zip', feeds: { trips } } } }));
  const runtime = await runtimes.open({ config: loadConfig(file, { LINEPULSE_PORT: '0' }), dataDir });
  await addGeometryViews(runtime.db);
  const roles = await Promise.all([ROLES.fetcher(), ROLES.differ(), ROLES.aggregator(), ROLES.archiver()]);
  const running = await runtime.start(...roles);
  await expect.poll(() => runtime.db.query('SELECT FROM window_cells'), PATIENTLY).not.toEqual([]);
  await running.stop();
  return runtime;
}

const command = ({ options, dataDir }: TestRuntime, ...args: string[]) =>
  runLinepulse([...args, '--data-dir', '.'], {
    cwd: dataDir,
    env: { REDIS_URL: options.redisUrl, DATABASE_URL: options.databaseUrl, LINEPULSE_PREFIX: options.redisPrefix },
  });

async function postgresTool(name: string, ...args: string[]): Promise<void> {
  await promisify(execFile)(join(dirname(await findPostgres()), name), args);
}

async function answersOf(runtime: TestRuntime, ...paths: string[]) {
  const api = await serveApi(runtime);
  return Promise.all(paths.map((path) => api.list(path)));
}

it('gives the same answers from a restored dump, or from a copy of the archive', { timeout: 180_000 }, async () => {
  const original = await usedDeployment();
  const answers = await answersOf(original, CLOSED, 'lines', 'stops');
  expect(answers[0]).toContainEqual(expect.objectContaining({ id: 'r1', count: 3, mean: 90 }));

  const restored = await runtimes.open({ config: original.config, databaseUrl: await testDatabase('empty') });
  const dump = join(scratchFolder(), 'linepulse.dump');
  await postgresTool('pg_dump', '-Fc', '-f', dump, original.options.databaseUrl);
  await postgresTool('pg_restore', '--single-transaction', '-d', restored.options.databaseUrl, dump);
  expect(await answersOf(restored, CLOSED, 'lines', 'stops')).toEqual(answers);

  const rebuilt = await runtimes.open({ config: original.config });
  cpSync(join(original.dataDir, 'archive'), join(rebuilt.dataDir, 'archive'), { recursive: true });
  expect(await command(rebuilt, 'replay', '--write')).toMatchObject({ code: 0 });
  expect(await answersOf(rebuilt, CLOSED)).toEqual([answers[0]]);
});

it('refuses each format from a later release, and says to upgrade', { timeout: 180_000 }, async () => {
  const runtime = await usedDeployment();
  const expectRefusal = async (subject: string, ...args: string[]) => {
    const stderr = expect.stringMatching(new RegExp(`^error: .*${subject} has format 999.*\nUpgrade Linepulse`, 'm'));
    expect(await command(runtime, ...args)).toMatchObject({ code: 1, stderr });
  };

  const timetable = join(runtime.dataDir, 'archive/city/timetables', at(await runtime.timetables.inUse('city'), 0).id);
  writeFileSync(timetable, readFileSync(timetable, 'latin1').replace(/ \d+ /, ' 999 '), 'latin1');
  await expectRefusal('timetable', 'replay');

  const { path } = at(await Archive.of(runtime.dataDir, 'city').segmentFiles(), 0);
  writeFileSync(path, zipSync({ ...unzipSync(readFileSync(path)), 'manifest.json': Buffer.from('{"version":999}') }));
  await expectRefusal('zip', 'replay');

  await runtime.db.query('INSERT INTO linepulse_migrations (version) VALUES (999)');
  await expectRefusal('database', 'worker', 'aggregator');

  await runtime.broker.redis.set(`${runtime.broker.prefix}:format`, 999);
  await expectRefusal('Redis', 'worker', 'differ');
});
