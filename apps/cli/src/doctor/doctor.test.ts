import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Commit } from '@linepulse/engine';
import { toSeconds } from '@linepulse/model';
import { writeSourceStatus } from '@linepulse/pipeline';
import { runLinepulse, startLinepulse } from '@linepulse/tools/testing/cli';
import { testDatabase } from '@linepulse/tools/testing/databases';
import { feedBody } from '@linepulse/tools/testing/feeds';
import { startMqttBroker } from '@linepulse/tools/testing/mqtt-broker';
import { testFeedServer } from '@linepulse/tools/testing/polling';
import { scratchFolder, useRuntimes } from '@linepulse/tools/testing/runtime';
import { freePort } from '@linepulse/tools/testing/services/ports';
import { type Tables, timetableZip } from '@linepulse/tools/testing/timetables';
import { expect, it, onTestFinished } from 'vitest';

const runtimes = useRuntimes();

function folderWith(city: object, tables: Tables = {}): string {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'gtfs.zip'), timetableZip({ calls: { t1: 'A 08:00, B 08:10' }, ...tables }));
  writeFileSync(join(cwd, 'linepulse.yaml'), JSON.stringify({ networks: { city } }));
  return cwd;
}

it('finds nothing to fix in a sound set-up, and leaves the database as it was', async () => {
  const { options, db } = await runtimes.open({ databaseUrl: await testDatabase('empty') });
  const server = await testFeedServer();
  const url = server.serve('/feed', {
    body: feedBody({ time: toSeconds(Date.now()), trips: [{ tripId: 't1', delay: 5 }] }),
  });
  const cwd = folderWith({ gtfs: 'gtfs.zip', feeds: { trips: { url } } });
  const { code, stdout } = await runLinepulse(['doctor'], { cwd, env: { DATABASE_URL: options.databaseUrl } });
  expect(stdout).toContain('ok    Timetable of city: It has 1 line and 1 trip.');
  expect(stdout).toContain('ok    Feed city/trips: It gives GTFS-Realtime in protobuf, 1 entity.');
  expect(stdout).toMatch(/ok {4}PostgreSQL: Version \d+/);
  expect(code).toBe(0);
  expect(await db.describe()).toMatchObject({ format: 0 });
});

it('exits with 1 for an expired timetable, an old snapshot and frozen trips', async () => {
  const [server, now] = [await testFeedServer(), toSeconds(Date.now())];
  const trips = (timestamp: number) => [{ tripId: 'x', timestamp, delay: 5 }];
  const old = { url: server.serve('/old', { body: feedBody({ time: now - 7_200, trips: trips(now - 7_200) }) }) };
  const frozen = { url: server.serve('/frozen', { body: feedBody({ time: now, trips: trips(now - 1_800) }) }) };
  const calendar_dates = [{ service_id: 'daily', date: 20200101, exception_type: 1 }];
  const cwd = folderWith({ gtfs: 'gtfs.zip', feeds: { old, frozen } }, { calendar_dates });
  const { code, stdout } = await runLinepulse(['doctor'], { cwd });
  expect(stdout.match(/(?<=^FIX {3}Data of city: ).*/gm)).toEqual([
    'Feed old: The newest snapshot is 120 minutes old.',
    'Feed frozen: Even the newest trip update is 30 minutes older than the header.',
    'The timetable ended on 2020-01-01, so today has no punctuality.',
  ]);
  expect(code).toBe(1);
  expect((await runLinepulse(['inspect', frozen.url])).stdout).toContain('30 minutes older than the header');
});

it('gives the judgement of workers that run on the given servers', async () => {
  const [{ options, broker }, server] = [await runtimes.open(), await testFeedServer()];
  const url = server.serve('/feed', { body: feedBody({ time: toSeconds(Date.now()) }) });
  const commit = new Commit();
  writeSourceStatus(commit, broker.keys('city'), 'trips', { polledAtMs: Date.now() });
  await commit.run(broker.redis);
  await broker.queue('write').pause();
  const env = { REDIS_URL: options.redisUrl, DATABASE_URL: options.databaseUrl, LINEPULSE_PREFIX: options.redisPrefix };
  const { code, stdout } = await runLinepulse(['doctor'], { cwd: folderWith({ feeds: { trips: { url } } }), env });
  expect(stdout).toMatch(/FIX {3}Health of city: The queue write is paused.\s+Since .*\s+Resume it in Bull Board./);
  expect(code).toBe(1);
});

it('asks a running `up`, whose feeds no config lists', async () => {
  const [cwd, server] = [scratchFolder(), await testFeedServer()];
  const up = startLinepulse(['up', '--port', '0', '--feed', server.serve('/feed', { status: 404 })], { cwd });
  onTestFinished(async () => void (await up.stop()));
  await up.prints(/running at/);
  await expect
    .poll(() => runLinepulse(['doctor'], { cwd }), { timeout: 30_000 })
    .toMatchObject({ code: 1, stdout: expect.stringMatching(/FIX {3}Health of .*404/) });
});

it('names every fault with its fix, and no key', async () => {
  const [{ options, broker }, server] = [await runtimes.open(), await testFeedServer()];
  await broker.redis.config('SET', 'maxmemory-policy', 'allkeys-lru');
  const mqtt = await startMqttBroker({ login: { username: 'analyst', password: 'right' } });
  onTestFinished(mqtt.close);
  const trips = { url: `${server.serve('/feed', { status: 403, body: 'bad key k-123' })}?token=k-123` };
  const cwd = folderWith({
    gtfs: 'lost.zip',
    feeds: { trips, buses: { url: mqtt.url, username: 'analyst', password: 'k-456' } },
  });
  const env = { REDIS_URL: options.redisUrl, DATABASE_URL: `postgres://u:k-789@127.0.0.1:${await freePort()}/db` };

  const { code, stdout, stderr } = await runLinepulse(['doctor'], { cwd, env });
  expect(stdout.match(/(?<=^FIX {3})[^:]+/gm)).toEqual([
    'Redis',
    'PostgreSQL',
    'Timetable of city',
    'Feed city/trips',
    'Feed city/buses',
  ]);
  expect(stdout).toContain('Set maxmemory-policy to noeviction.');
  expect(stdout).toContain("Check the feed's username and password.");
  expect(stdout + stderr).not.toMatch(/k-\d{3}/);
  expect(code).toBe(1);
});
