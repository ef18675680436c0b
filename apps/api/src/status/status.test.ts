import { range } from '@linepulse/base';
import { startDiffer } from '@linepulse/differ';
import { Commit } from '@linepulse/engine';
import { countPoll, writeSourceStatus } from '@linepulse/pipeline';
import { serveApi } from '@linepulse/tools/testing/api';
import { aSnapshot, aTrip, EIGHT_O_CLOCK } from '@linepulse/tools/testing/entities';
import { PATIENTLY, publish } from '@linepulse/tools/testing/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { StreamClient } from '@linepulse/tools/testing/stream-client';
import { startTcpGate } from '@linepulse/tools/testing/tcp-gate';
import { expect, it, onTestFinished } from 'vitest';
import { boundsOf } from './bounds.ts';

const runtimes = useRuntimes();
const NOW_MS = EIGHT_O_CLOCK * 1000;
const ago = (seconds: number) => NOW_MS - seconds * 1000;
const polling = { polledAtMs: ago(5), nextPollAtMs: ago(-15), acceptedAtMs: ago(5), intervalSeconds: 20, failures: 0 };

it('leaves a stray stop out of the bounds', () => {
  const stops = range(100).map((index) => ({ lat: 60 + index / 1000, lon: 25 }));
  expect(boundsOf([...stops, { lat: 25, lon: 60 }, { lat: null, lon: null }])).toEqual([25, 60, 25, 60.099]);
});

it('says whether a feed has been heard since the server started', async () => {
  const runtime = await runtimes.open({ clock: () => NOW_MS });
  const api = await serveApi(runtime);
  for (const heardSinceStart of [false, true]) {
    const commit = new Commit();
    const acceptedAtMs = ago(heardSinceStart ? 0 : process.uptime() + 60);
    writeSourceStatus(commit, runtime.broker.keys('city'), 'trips', { ...polling, acceptedAtMs });
    await commit.run(runtime.broker.redis);
    expect(await api.list('feeds')).toMatchObject([{ heardSinceStart }]);
  }
});

it("gives a feed's counts and dead letters, and the same figures as metrics", async () => {
  const runtime = await runtimes.open({ clock: () => NOW_MS });
  await runtime.start(startDiffer);
  const rejects = [{ entity: 'trip', outcome: 'error', reason: 'undecodable', id: 'e7', detail: 'Cut short' } as const];
  for (const poll of range(4))
    await publish(runtime, aSnapshot(EIGHT_O_CLOCK + poll, { trips: [aTrip('t')], rejects }));
  const commit = new Commit();
  writeSourceStatus(commit, runtime.broker.keys('city'), 'trips', polling);
  countPoll(commit, runtime.broker.keys('city'), 'trips', 'not-modified');
  await commit.run(runtime.broker.redis);
  const api = await serveApi(runtime);

  expect(await api.list('feeds')).toMatchObject([
    {
      id: 'trips',
      state: 'ok',
      ageSeconds: 5,
      nextPoll: '2026-01-05T08:00:15Z',
      polls: { 'not-modified': 1 },
      outcomes: { event: 1, unchanged: 3, skipped: 0, error: 4 },
      suppressedShare: 0.75,
      deadLetters: 1,
    },
  ]);
  expect(await api.list('dead-letters')).toMatchObject([{ id: 'e7', feed: 'trips', time: '2026-01-05T08:00:00Z' }]);
  expect((await (await api.fetch('/metrics')).text()).split('\n')).toEqual(
    expect.arrayContaining([
      'linepulse_polls_total{network="city",feed="trips",result="not-modified"} 1',
      'linepulse_entities_total{network="city",feed="trips",entity="trip",outcome="unchanged"} 3',
      'linepulse_differ_keys{network="city",feed="trips",entity="trip"} 1',
      'linepulse_feed_state{network="city",feed="trips",state="ok"} 1',
      'linepulse_feed_state{network="city",feed="trips",state="stale"} 0',
      'linepulse_feed_age_seconds{network="city",feed="trips"} 5',
      'linepulse_shard_lag_entries{network="city",shard="0"} 4',
      'linepulse_queue_jobs{queue="poll",state="waiting"} 0',
    ]),
  );
});

it('tells the truth while a service is away, serves what it can, and recovers', async () => {
  const direct = await runtimes.open();
  await direct.start(startDiffer);
  await publish(direct, aSnapshot(EIGHT_O_CLOCK, { trips: [aTrip('t')] }));
  const redis = await startTcpGate(direct.options.redisUrl);
  const database = await startTcpGate(direct.options.databaseUrl);
  for (const gate of [redis, database]) onTestFinished(gate.close);
  const api = await serveApi(
    await runtimes.open({ ...direct.options, redisUrl: redis.url, databaseUrl: database.url }),
  );
  const statuses = (...paths: string[]) => Promise.all(paths.map(async (path) => (await api.fetch(path)).status));
  const readiness = async () => (await api.fetch('/readyz')).text();
  await expect.poll(readiness, PATIENTLY).toBe('{"status":"ok"}');
  const client = new StreamClient().connect(api.url);
  await client.told(2);

  database.cut();
  expect(await readiness()).toContain('No answer from PostgreSQL.');
  expect(await statuses('windows', 'trips', 'feeds', '/api/v1/networks')).toEqual([503, 200, 200, 200]);
  database.open();
  redis.cut();
  await expect.poll(readiness, PATIENTLY).toContain('No answer from Redis.');
  expect(await statuses('trips', 'changes', '/metrics', '/readyz', '/healthz')).toEqual([503, 503, 503, 503, 200]);

  await publish(direct, aSnapshot(EIGHT_O_CLOCK + 20));
  redis.open();
  await expect.poll(() => statuses('/readyz', 'trips', 'windows'), PATIENTLY).toEqual([200, 200, 200]);
  await expect.poll(() => client.state.size, PATIENTLY).toBe(0);
  expect(await client.told(3)).not.toContain('reset');
});
