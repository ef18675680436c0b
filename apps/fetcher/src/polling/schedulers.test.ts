import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at, range } from '@linepulse/base';
import type { Runtime } from '@linepulse/pipeline';
import { LINEPULSE } from '@linepulse/tools/testing/cli';
import type { Reply, Responder } from '@linepulse/tools/testing/feed-server';
import { feedBody } from '@linepulse/tools/testing/feeds';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import {
  agePollLease,
  httpFeed,
  inboxSnapshots,
  pollingConfig,
  sourceStatus,
  testFeedServer,
} from '@linepulse/tools/testing/polling';
import { type TestRuntime, useRuntimes } from '@linepulse/tools/testing/runtime';
import { startRedisCluster, type TestRedisCluster } from '@linepulse/tools/testing/services/redis';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { startPolling } from './poller.ts';
import { reconcileSchedulers } from './schedulers.ts';

const runtimes = useRuntimes();
const FAST = { intervalSeconds: 0.2 };

/** The nth request gets the header time 1000 + n. */
const counting: Responder = (_, index) => ({ body: feedBody({ time: 1_000 + index }) });
const times = async (runtime: Runtime, feed?: string) => (await inboxSnapshots(runtime, feed)).map(({ time }) => time);
const untilAccepted = (runtime: Runtime, count: number, feed?: string) =>
  expect.poll(async () => (await times(runtime, feed)).length, PATIENTLY).toBeGreaterThanOrEqual(count);

async function schedulers({ broker }: Runtime) {
  const listed = await broker.queue('poll').getJobSchedulers();
  return Object.fromEntries(listed.map(({ key, every, next = 0 }) => [key, { every, next }]));
}

describe('the schedulers', () => {
  // Nothing works these ticks, so no request is ever made.
  const unpolled = (id: string, intervalSeconds: number | null = null) =>
    httpFeed('http://127.0.0.1/feed?token=k-123', { id, intervalSeconds });

  it('follow the config, and hold nothing but the names of their feeds', async () => {
    const runtime = await runtimes.open({ config: pollingConfig([unpolled('kept'), unpolled('gone')]) });
    await reconcileSchedulers(runtime);
    const source = runtime.broker.keys('city').source('gone');
    await runtime.broker.redis.hset(source, 'polls:not-found', 1);
    await reconcileSchedulers({ ...runtime, config: pollingConfig([unpolled('kept', 2), unpolled('new', 60)]) });

    expect(await schedulers(runtime)).toEqual({
      'city/kept': { every: 2_000, next: expect.any(Number) },
      'city/new': { every: 5_000, next: expect.any(Number) },
    });
    expect(await runtime.broker.redis.exists(source)).toBe(0);
    const jobs = await runtime.broker.queue('poll').getJobs();
    expect(jobs.map(({ data }) => data)).toContainEqual({ network: 'city', feed: 'new' });
    expect(JSON.stringify(jobs)).not.toContain('k-123');
  });

  it('are made anew where they keep too few polls', async () => {
    const runtime = await runtimes.open({ config: pollingConfig([unpolled('trips')]) });
    const queue = runtime.broker.queue('poll');
    await queue.upsertJobScheduler('city/trips', { every: 5_000 }, { opts: { removeOnComplete: 50 } });
    await reconcileSchedulers(runtime);
    expect(await queue.getJobSchedulers()).toMatchObject([{ template: { opts: { removeOnComplete: 1_000 } } }]);
  });

  it('start many feeds spread out', async () => {
    const runtime = await runtimes.open({ config: pollingConfig(range(100).map((id) => unpolled(`f${id}`))) });
    await reconcileSchedulers(runtime);
    const starts = Object.values(await schedulers(runtime)).map(({ next }) => next);
    expect(Math.max(...starts) - Math.min(...starts)).toBeGreaterThan(15_000);
  });

  it('are mended when a worker died between taking a tick and adding the next', async () => {
    const runtime = await runtimes.open({ config: pollingConfig([unpolled('trips')]) });
    await reconcileSchedulers(runtime);
    const queue = runtime.broker.queue('poll');
    await runtime.broker.redis.zadd(queue.toKey('repeat'), 1, 'city/trips');
    await runtime.broker.redis.del(queue.toKey('delayed'), queue.toKey('wait'));
    await reconcileSchedulers(runtime);
    expect(await queue.count()).toBe(1);
  });

  it('pile up no ticks while the queue is paused', async () => {
    const runtime = await runtimes.open({ config: pollingConfig([unpolled('trips')]) });
    const queue = runtime.broker.queue('poll');
    await queue.pause();
    await reconcileSchedulers(runtime);
    const before = await schedulers(runtime);
    vi.setSystemTime(Date.now() + 60_000);
    await reconcileSchedulers(runtime).finally(vi.useRealTimers);
    expect(await schedulers(runtime)).toEqual(before);
    expect(await queue.count()).toBe(1);
  });

  it('are left alone by a fetcher with an older config', async () => {
    const server = await testFeedServer();
    const config = pollingConfig([httpFeed(server.serve('/new', counting), { id: 'new', ...FAST })]);
    const newer = await runtimes.open({ config });
    await newer.start(startPolling);
    const older = { ...pollingConfig([httpFeed(server.url('/old'), FAST)]), revisionMs: config.revisionMs - 1 };
    await (await runtimes.open({ ...newer.options, config: older })).start(startPolling);
    await untilAccepted(newer, 2, 'new');
    expect(Object.keys(await schedulers(newer))).toEqual(['city/new']);
    expect(server.requests('/old')).toEqual([]);
  });
});

async function pollsInOrderBesideHangingFeeds(redisUrl?: string): Promise<void> {
  const server = await testFeedServer();
  let mostAtOnce = 0;
  const slowly: Responder = async (request, index) => {
    mostAtOnce = Math.max(mostAtOnce, server.requests('/trips').filter(({ isOpen }) => isOpen).length);
    return { ...(await counting(request, index)), delayMs: index % 2 === 0 ? 300 : 0 };
  };
  const hanging = range(6).map((id) =>
    httpFeed(server.serve(`/${id}`, { fault: 'silent' }), { id: `h${id}`, ...FAST }),
  );
  const config = pollingConfig([...hanging, httpFeed(server.serve('/trips', slowly), FAST)]);
  const first = await runtimes.open({ config, ...(redisUrl && { redisUrl }) });
  await Promise.all([first, await runtimes.open(first.options)].map((runtime) => runtime.start(startPolling)));

  await untilAccepted(first, 5);
  expect((await times(first)).slice(0, 5)).toEqual([1_000, 1_001, 1_002, 1_003, 1_004]);
  expect(mostAtOnce).toBe(1);
  // Their first requests have not even timed out yet.
  expect((await sourceStatus(first, 'h0')).polls).toEqual({});
  server.dropConnections();
}

it('polls a feed in order from two fetchers while others on its host hang', () => pollsInOrderBesideHangingFeeds());

describe('on Redis Cluster', () => {
  let cluster: TestRedisCluster;
  beforeAll(async () => {
    cluster = await startRedisCluster();
  });
  afterAll(() => cluster?.stop());

  it('does the same', () => pollsInOrderBesideHangingFeeds(cluster.url));
});

it('polls again by itself after Redis is emptied', async () => {
  const server = await testFeedServer();
  const runtime = await runtimes.open({ config: pollingConfig([httpFeed(server.serve('/feed', counting), FAST)]) });
  await runtime.start(startPolling);
  await untilAccepted(runtime, 1);
  await runtime.broker.redis.flushall();
  await untilAccepted(runtime, 2);
  expect(at(await times(runtime), 0)).toBeGreaterThan(1_000);
});

describe('a fetcher process in the middle of a poll', () => {
  async function inMidPoll(first: Reply) {
    const server = await testFeedServer();
    const url = server.serve('/feed', first, counting);
    const runtime = await runtimes.open();
    const fetcher = spawnFetcher(runtime, url);
    await expect.poll(() => server.requests().length, PATIENTLY).toBe(1);
    const takeOver = async () => {
      await agePollLease(runtime, 9);
      return runtime.start(() => startPolling({ ...runtime, config: pollingConfig([httpFeed(url, FAST)]) }));
    };
    return { runtime, fetcher, takeOver };
  }

  function spawnFetcher({ options, dataDir }: TestRuntime, url: string) {
    const file = join(dataDir, 'linepulse.yaml');
    writeFileSync(file, JSON.stringify({ networks: { city: { feeds: { trips: { url, interval: '60s' } } } } }));
    const services = { REDIS_URL: options.redisUrl, DATABASE_URL: options.databaseUrl };
    const env = { ...process.env, ...services, LINEPULSE_PREFIX: options.redisPrefix };
    const args = [LINEPULSE, 'worker', 'fetcher', '--config', file, '--data-dir', dataDir];
    const child = spawn(process.execPath, args, { env, stdio: 'ignore' });
    onTestFinished(() => void child.kill('SIGKILL'));
    return child;
  }

  it('finishes it on SIGTERM', async () => {
    const { runtime, fetcher } = await inMidPoll({ body: feedBody({ time: 900 }), delayMs: 700 });
    fetcher.kill('SIGTERM');
    expect(await once(fetcher, 'exit')).toEqual([0, null]);
    expect(await times(runtime)).toEqual([900]);
  });

  it('is replaced after SIGKILL', async () => {
    const { runtime, fetcher, takeOver } = await inMidPoll({ fault: 'silent' });
    fetcher.kill('SIGKILL');
    await takeOver();
    await untilAccepted(runtime, 1);
    expect(at(await times(runtime), 0)).toBe(1_001);
  });

  it('is replaced while frozen, and overwrites nothing when it wakes', async () => {
    const { runtime, fetcher, takeOver } = await inMidPoll({ body: feedBody({ time: 5_000 }), delayMs: 2_000 });
    fetcher.kill('SIGSTOP');
    const successor = await takeOver();
    await untilAccepted(runtime, 1);
    await successor.stop();
    fetcher.kill('SIGTERM');
    fetcher.kill('SIGCONT');
    await once(fetcher, 'exit');
    expect(await times(runtime)).not.toContain(5_000);
  });
});
