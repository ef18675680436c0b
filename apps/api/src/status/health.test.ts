import { rmSync } from 'node:fs';
import { startAggregator } from '@linepulse/aggregator';
import { range } from '@linepulse/base';
import { startDiffer } from '@linepulse/differ';
import { Commit, type StepFault } from '@linepulse/engine';
import { isoTime } from '@linepulse/model';
import {
  appendToInbox,
  noteListening,
  noteSetAside,
  outboxOf,
  writeStorageFact,
  writeTimetableCheck,
} from '@linepulse/pipeline';
import { serveApi, type TestApi } from '@linepulse/tools/testing/api';
import { aSnapshot, aTrip, EIGHT_O_CLOCK } from '@linepulse/tools/testing/entities';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { freePort } from '@linepulse/tools/testing/services/ports';
import { startRestartableRedis } from '@linepulse/tools/testing/services/redis';
import { startTcpGate } from '@linepulse/tools/testing/tcp-gate';
import { expect, it, onTestFinished } from 'vitest';
import type { Health } from '../answers.ts';

const runtimes = useRuntimes();
const NOW_MS = EIGHT_O_CLOCK * 1000;

const healthOf = async (api: TestApi) => (await (await api.fetch('health')).json()) as Health;
const codesOf = async (api: TestApi) => (await healthOf(api)).problems.map(({ code }) => code);

/** The health, the list of feeds and the metrics must all give it. */
async function expectFault(api: TestApi, code: string, state: string, words: string) {
  await expect.poll(() => codesOf(api), PATIENTLY).toEqual([code]);
  expect(await healthOf(api)).toMatchObject({
    healthy: false,
    problems: [{ since: expect.any(String), advice: expect.any(String) }],
  });
  expect(await api.list('feeds')).toMatchObject([{ state, summary: expect.stringContaining(words) }]);
  const metrics = await (await api.fetch('/metrics')).text();
  expect(metrics).toContain('linepulse_healthy{network="city"} 0');
  expect(metrics).toContain(`linepulse_feed_state{network="city",feed="trips",state="${state}"} 1`);
  expect(metrics).toMatch(new RegExp(`^linepulse_problem.*code="${code}".*severity="fault"} 1`, 'm'));
}

it("names a paused queue, whichever of a group's it is, and stays ready", async () => {
  const runtime = await runtimes.open();
  const api = await serveApi(runtime);
  const members = range(2).map(() => runtime.broker.group('diff').join());
  const attend = async () => {
    for (const member of members) await member(true);
  };
  for (const [queue, code, state] of [
    ['diff-2', 'diff-queue-paused', 'blocked'],
    ['poll', 'poll-queue-paused', 'blocked'],
    ['upkeep', 'upkeep-queue-paused', 'degraded'],
  ] as const) {
    await attend();
    await runtime.broker.queue(queue).pause();
    await expectFault(api, code, state, `The queue ${queue} is paused.`);
    expect((await api.fetch('/readyz')).status).toBe(200);
    await runtime.broker.queue(queue).resume();
    expect(await codesOf(api)).toEqual([]);
  }
});

it('names the stage that does not keep up, until it does', async () => {
  let nowMs = NOW_MS;
  const runtime = await runtimes.open({ clock: () => nowMs });
  const api = await serveApi(runtime);
  const message = { type: 'snapshot', snapshot: aSnapshot(EIGHT_O_CLOCK, { trips: [aTrip('t')] }) } as const;
  await appendToInbox(runtime.broker, { network: 'city', feed: 'trips' }, { message, receivedAtMs: nowMs });
  expect(await codesOf(api)).toEqual([]);
  nowMs += 90_000;
  await expectFault(api, 'differ-behind', 'blocked', '90 s for the differ');
  await runtime.start(startDiffer);
  await expectFault(api, 'aggregator-behind', 'blocked', 'aggregator');
  const aggregator = await runtime.start(startAggregator);
  await expect.poll(() => codesOf(api), PATIENTLY).toEqual([]);

  await aggregator.stop();
  const commit = new Commit();
  outboxOf(runtime.broker, 'city').append(commit, { kind: 'positions', name: '0' }, null, nowMs);
  await commit.run(runtime.broker.redis);
  nowMs += 120_000;
  await expectFault(api, 'writer-behind', 'blocked', 'Rows for the database');
  await runtime.start(startAggregator);
  await expect.poll(() => codesOf(api), PATIENTLY).toEqual([]);
});

it('says that the disk is full, and warns of a cap that is passed', async () => {
  const runtime = await runtimes.open();
  const api = await serveApi(runtime);
  await writeStorageFact(runtime.broker, 'diskPause', { freeBytes: 1e8, neededBytes: 1e9, sinceMs: NOW_MS });
  await expectFault(api, 'disk-full', 'paused', 'only 100 MB free');
  await writeStorageFact(runtime.broker, 'diskPause', null);
  await writeStorageFact(runtime.broker, 'cap', { state: 'passed', usedBytes: 21e9, capBytes: 20e9 });
  expect(await healthOf(api)).toMatchObject({
    healthy: true,
    problems: [{ code: 'disk-cap-passed', severity: 'warning' }],
  });
});

it('warns of one message that was set aside, and calls several a fault', async () => {
  const runtime = await runtimes.open();
  const api = await serveApi(runtime);
  const setOneAside = () => {
    const commit = new Commit();
    noteSetAside(
      commit,
      runtime,
      { network: 'city', feed: 'trips', step: 'diff', entryId: '1-0' },
      new Error('Poison') as StepFault,
    );
    return commit.run(runtime.broker.redis);
  };
  await setOneAside();
  expect(await healthOf(api)).toMatchObject({ healthy: true, problems: [{ code: 'set-aside', feed: 'trips' }] });
  await Promise.all(range(2).map(setOneAside));
  await expectFault(api, 'set-aside', 'degraded', 'Poison');
});

it('says that the database is away', async () => {
  const { options } = await runtimes.open();
  const gate = await startTcpGate(options.databaseUrl);
  onTestFinished(gate.close);
  const api = await serveApi(await runtimes.open({ ...options, databaseUrl: gate.url }));
  gate.cut();
  await expectFault(api, 'database-away', 'blocked', 'PostgreSQL');
  gate.open();
  await expect.poll(() => codesOf(api), PATIENTLY).toEqual([]);
});

it('blames a timetable that cannot be fetched', async () => {
  const config = testConfig([testNetwork({ gtfs: { location: 'http://127.0.0.1/gtfs.zip', headers: {} } })]);
  const runtime = await runtimes.open({ config });
  const error = { code: 'not-found', message: 'The server answered 404.', advice: 'Check the URL.' };
  const check = { startedAtMs: NOW_MS, nextAtMs: NOW_MS, failures: 1, error, matchedShare: null, imported: null };
  await writeTimetableCheck(runtime.broker, 'city', check);
  await expectFault(
    await serveApi(runtime),
    'timetable-failed',
    'degraded',
    'read without it. The server answered 404.',
  );
});

it('says why Redis takes no writes, and is not ready meanwhile', async () => {
  const server = await startRestartableRedis();
  onTestFinished(server.stop);
  const runtime = await runtimes.open({ redisUrl: server.url });
  const { redis } = runtime.broker;
  const api = await serveApi(runtime);
  async function expectRefusal(code: string, words: string) {
    await expect.poll(() => codesOf(api), PATIENTLY).toEqual([code]);
    expect(await (await api.fetch('feeds')).text()).toContain(words);
    expect(await (await api.fetch('/metrics')).text()).toContain(`code="${code}"`);
    const response = await api.fetch('/readyz');
    expect([response.status, await response.text()]).toEqual([503, expect.stringContaining(words)]);
  }

  await redis.config('SET', 'maxmemory', '1');
  await expectRefusal('redis-out-of-memory', 'out of memory');
  await redis.config('SET', 'maxmemory', '0');

  await redis.replicaof('127.0.0.1', await freePort());
  await expectRefusal('redis-read-only', 'read-only replica');
  await redis.replicaof('NO', 'ONE');

  // Without its folder, a save fails as on a full disk.
  const [, folder] = (await redis.config('GET', 'dir')) as [string, string];
  rmSync(folder, { recursive: true });
  await redis.config('SET', 'save', '3600 1');
  await redis.bgsave();
  await expectRefusal('redis-cannot-save', 'disk');
  await redis.config('SET', 'save', '');
  expect(await codesOf(api)).toEqual([]);

  const pid = Number(/process_id:(\d+)/.exec(await redis.info('server'))?.[1]);
  process.kill(pid, 'SIGSTOP');
  const [health, feeds] = await Promise.all([healthOf(api), api.fetch('feeds')]);
  process.kill(pid, 'SIGCONT');
  expect(health).toMatchObject({ problems: [{ code: 'redis-away' }], feeds: [{ state: 'blocked' }] });
  expect([feeds.status, await feeds.text()]).toEqual([503, expect.stringContaining('No answer from Redis.')]);
});

it('says that PostgreSQL is read-only', async () => {
  const writable = await runtimes.open();
  const { databaseUrl } = writable.options;
  const api = await serveApi(writable);
  expect(await codesOf(api)).toEqual([]);
  const replica = await runtimes.open(writable.options);
  const name = new URL(String(databaseUrl)).pathname.slice(1);
  await replica.db.query(`ALTER DATABASE "${name}" SET default_transaction_read_only = on`);
  await replica.db.query(
    'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1 AND pid <> pg_backend_pid()',
    [name],
  );
  await expectFault(api, 'database-read-only', 'blocked', 'read-only');
  expect((await api.fetch('/readyz')).status).toBe(503);
});

it('shows gaps with their time and cause, and stays healthy once they are over', async () => {
  const runtime = await runtimes.open({ clock: () => NOW_MS + 300_000 });
  const commit = new Commit();
  const keys = runtime.broker.keys('city');
  noteListening(commit, keys, 'trips', { topic: null, sinceMs: NOW_MS, untilMs: NOW_MS + 60_000, after: '' });
  const resumed = { sinceMs: NOW_MS + 119_500, untilMs: NOW_MS + 300_000 };
  noteListening(commit, keys, 'trips', { topic: null, ...resumed, after: 'disk-full' });
  const place = { network: 'city', feed: 'trips', step: 'diff', entryId: '1-0' } as const;
  noteSetAside(commit, runtime, place, new Error('damaged') as StepFault);
  await commit.run(runtime.broker.redis);
  const api = await serveApi(runtime);
  const after = (seconds: number) => isoTime(EIGHT_O_CLOCK + seconds);
  const gaps = [
    { code: 'set-aside', from: after(300), to: after(300) },
    { code: 'disk-full', from: after(60), to: after(120), message: expect.stringContaining('disk') },
  ];
  expect(await healthOf(api)).toMatchObject({ healthy: true, feeds: [{ gaps }] });
  expect(await api.list('feeds')).toMatchObject([{ gaps }]);
});
