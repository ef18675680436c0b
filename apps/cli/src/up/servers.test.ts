import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at } from '@linepulse/base';
import { apiClient } from '@linepulse/tools/testing/api';
import { makeCertificate } from '@linepulse/tools/testing/certificates';
import { runLinepulse, startLinepulse } from '@linepulse/tools/testing/cli';
import { testDatabase } from '@linepulse/tools/testing/databases';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { feedBody } from '@linepulse/tools/testing/feeds';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { testFeedServer } from '@linepulse/tools/testing/polling';
import { inTurn } from '@linepulse/tools/testing/recorded-feed';
import { scratchFolder } from '@linepulse/tools/testing/runtime';
import { startRedisBehindOneAddress, startRedisWithSentinel } from '@linepulse/tools/testing/services/failover';
import { startPgBouncer } from '@linepulse/tools/testing/services/postgres';
import { startRedisCluster } from '@linepulse/tools/testing/services/redis';
import { timetableZip } from '@linepulse/tools/testing/timetables';
import { expect, it, onTestFinished } from 'vitest';

const password = 'sw0rd/f@sh';
const LONG = { timeout: 120_000 };

const poll = (number: number) =>
  feedBody({ time: T + number * 100, trips: [{ tripId: 't1', stops: [{ stop: 'B', time: T + 660 + number * 30 }] }] });

/** Runs `up` from the first poll to a stored window, with `disturb` in the middle of that window. */
async function expectExactWindow(env: Record<string, string>, disturb?: () => Promise<void>): Promise<void> {
  const [server, cwd] = [await testFeedServer(), scratchFolder()];
  const [before, after] = [inTurn(2, poll), inTurn(3, (index) => poll(index + 1))];
  let responder = before;
  const trips = { url: server.serve('/feed', (...request) => responder(...request)), interval: '1s' };
  writeFileSync(join(cwd, 'gtfs.zip'), timetableZip({ calls: { t1: 'A 07:50, B 08:10, C 08:20' } }));
  const config = { networks: { city: { gtfs: 'gtfs.zip', feeds: { trips } } } };
  writeFileSync(join(cwd, 'linepulse.yaml'), JSON.stringify(config));
  const settings = { DATABASE_URL: await testDatabase('empty'), LOG_LEVEL: 'debug', ...env };
  const up = startLinepulse(['up', '--port', '0'], { cwd, env: settings });
  onTestFinished(async () => void (await up.stop('SIGKILL')));
  const api = apiClient(at(await up.prints(/running at (\S+)/), 1));

  await expect.poll(before.isDone, PATIENTLY).toBe(true);
  await disturb?.();
  responder = after;
  await expect
    .poll(() => api.list('windows?dimension=line'), PATIENTLY)
    .toMatchObject([{ id: 'r1', count: 3, mean: 90, min: 60, max: 120, partial: false }, { partial: true }]);
  const { code, stdout, stderr } = await up.stop();
  expect(code, stderr).toBe(0);
  expect(stdout + stderr).not.toContain('sw0rd');
}

it('goes on after a failover behind one address', LONG, async () => {
  const redis = await startRedisBehindOneAddress({ password });
  onTestFinished(redis.stop);
  await expectExactWindow({ REDIS_URL: redis.url }, redis.failOver);
});

it('follows Sentinel to the new primary', LONG, async () => {
  const redis = await startRedisWithSentinel({ password });
  onTestFinished(redis.stop);
  await expectExactWindow({ REDIS_URL: redis.url }, redis.failOver);
});

it('runs on a cluster whose certificate has a name and no address, and behind PgBouncer', LONG, async () => {
  const issuer = makeCertificate('Authority');
  const authority = join(scratchFolder(), 'authority.pem');
  writeFileSync(authority, issuer.cert);
  const bouncer = await startPgBouncer(await testDatabase('empty'));
  onTestFinished(bouncer.stop);
  const cluster = await startRedisCluster({ password, tls: makeCertificate('localhost', { issuer }) });
  onTestFinished(cluster.stop);
  const REDIS_URL = cluster.url.replace('127.0.0.1', 'localhost');
  await expectExactWindow({ REDIS_URL, DATABASE_URL: bouncer.url, NODE_EXTRA_CA_CERTS: authority });

  const byAddress = { REDIS_URL: cluster.url, NODE_EXTRA_CA_CERTS: authority };
  expect((await runLinepulse(['dead-letters'], { env: byAddress })).stderr).toMatch(/Cannot reach Redis.*certificate/);
});

it.each([
  ['redis+sentinel://:sw0rd@127.0.0.1:1', 'not a valid Sentinel address'],
  ['redis+sentinel://:sw0rd@127.0.0.1:1/main', 'Cannot reach Redis'],
])('refuses %s without its password', async (REDIS_URL, message) => {
  const { code, stderr } = await runLinepulse(['dead-letters'], { env: { REDIS_URL } });
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
  expect(stderr).not.toContain('sw0rd');
});
