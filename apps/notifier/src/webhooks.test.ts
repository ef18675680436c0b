import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { startAggregator } from '@linepulse/aggregator';
import { at } from '@linepulse/base';
import type { NetworkConfig, WebhookConfig } from '@linepulse/config';
import { startDiffer } from '@linepulse/differ';
import { Commit } from '@linepulse/engine';
import { DAY, floorTo, isoTime, toSeconds } from '@linepulse/model';
import { writeSourceStatus } from '@linepulse/pipeline';
import { latestWindowStart } from '@linepulse/statistics/windows';
import { serveApi } from '@linepulse/tools/testing/api';
import { aSnapshot, aTrip } from '@linepulse/tools/testing/entities';
import { PATIENTLY, publish } from '@linepulse/tools/testing/pipeline';
import { testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { Webhook } from 'standardwebhooks';
import { expect, it, onTestFinished, vi } from 'vitest';
import { startDeliveries } from './deliver.ts';
import { startNotifier } from './index.ts';
import { watchNetwork } from './watch.ts';

const runtimes = useRuntimes();
const KEY = randomBytes(32).toString('base64');
const PATH = '/hooks/quince?token=medlar';

type Answer = (response: ServerResponse) => void;
const status =
  (code: number, headers = {}): Answer =>
  (response) =>
    response.writeHead(code, headers).end(PATH);

/** Gives the answers in turn, and then 204. It keeps what the reference library makes of each request. */
async function startReceiver(answers: Answer[]) {
  const seen: { url?: string; id: unknown; login?: string; atMs: number; type: string; data: object }[] = [];
  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    const payload = new Webhook(`whsec_${KEY}`).verify(await text(request), headers as Record<string, string>);
    const about = { url, id: headers['webhook-id'], login: headers.authorization, atMs: Date.now() };
    seen.push({ ...about, ...(payload as { type: string; data: object }) });
    (answers.shift() ?? status(204))(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { seen, host: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Two workers of one installation, on a clock that the test moves. */
async function setUp(answers: Answer[] = [], hook: Partial<WebhookConfig> = {}, network: Partial<NetworkConfig> = {}) {
  const { seen, host } = await startReceiver(answers);
  const url = `http://bot:damson@${host}${PATH}`;
  const config = testConfig([testNetwork(network)]);
  config.notify = [{ url, secret: `whsec_${KEY}`, on: ['feed'], delaySeconds: 600, ...hook }];
  const time = { nowMs: Date.now() };
  const runtime = await runtimes.open({ config, clock: () => time.nowMs });
  const workers = [runtime, await runtimes.open(runtime.options)];
  const { broker } = runtime;

  async function look(afterSeconds = 0) {
    time.nowMs += afterSeconds * 1000;
    const counts = await Promise.all([...workers, ...workers].map((worker) => watchNetwork(worker, 'city')));
    return counts.reduce((sum, count) => sum + count);
  }
  async function setFeed(failures: number, message = 'The server is down.') {
    const commit = new Commit();
    const lastError = { code: 'unavailable', message, advice: null, atMs: time.nowMs };
    writeSourceStatus(commit, broker.keys('city'), 'trips', { failures, lastError, acceptedAtMs: time.nowMs });
    await commit.run(broker.redis);
  }
  async function change(failures: number, message?: string) {
    await setFeed(failures, message);
    return [await look(), await look(30), await look(10)];
  }
  function deliver(clock = Date.now) {
    const running = workers.map((worker) =>
      startDeliveries({ ...worker, clock }, { deadlineMs: 2_000, firstPauseMs: 5 }),
    );
    onTestFinished(async () => void (await Promise.all(running.map((worker) => worker.close()))));
  }
  const queue = broker.queue('webhook');
  const untilSent = () =>
    expect.poll(() => queue.getJobCountByTypes('waiting', 'active', 'delayed'), PATIENTLY).toBe(0);
  return { runtime, workers, queue, seen, url, host, time, look, setFeed, change, deliver, untilSent };
}

it('sends one signed message for each change, however many workers look', async () => {
  const { seen, change, deliver, untilSent } = await setUp();
  deliver();
  expect(await change(0)).toEqual([0, 0, 0]);
  expect(await change(1, 'Über "alles".')).toEqual([0, 1, 0]);
  expect(await change(2)).toEqual([0, 0, 0]);
  expect(await change(0)).toEqual([0, 1, 0]);
  await untilSent();
  expect(seen).toMatchObject([
    { type: 'feed.failed', data: { network: 'city', feed: 'trips', code: 'unavailable', summary: 'Über "alles".' } },
    { type: 'feed.recovered', data: { state: 'ok', code: null }, url: PATH, login: `Basic ${btoa('bot:damson')}` },
  ]);
});

it('neither repeats itself after a restart, nor takes the time it was down for a lasting fault', async () => {
  const { change, setFeed, look } = await setUp();
  await setFeed(1);
  expect([await look(), await look(600)]).toEqual([0, 0]);
  expect(await change(0)).toEqual([0, 0, 0]);
  expect(await change(1)).toEqual([0, 1, 0]);
  expect([await look(600), await look(30)]).toEqual([0, 0]);
});

it('loses no message whose job was lost, and runs by itself', async () => {
  const { workers, queue, seen, change } = await setUp();
  await change(1);
  await queue.obliterate();
  await Promise.all(workers.map((worker) => worker.start(startNotifier)));
  await expect.poll(() => queue.getCompletedCount(), PATIENTLY).toBe(1);
  expect(seen).toMatchObject([{ type: 'feed.failed' }]);
});

it('tries again, in order and under one id, after an error, a redirect, silence, a cut and a wait', async () => {
  const redirect = status(307, { location: '/elsewhere' });
  const answers = [status(500), redirect, () => {}, (r) => r.destroy(), status(429, { 'retry-after': 1 })] as Answer[];
  const { seen, change, deliver, untilSent } = await setUp(answers);
  await change(1);
  await change(0);
  deliver();
  await untilSent();
  expect(seen.map(({ type }) => type)).toEqual([...Array(6).fill('feed.failed'), 'feed.recovered']);
  expect(new Set(seen.map(({ id }) => id)).size).toBe(2);
  expect(seen.filter(({ url }) => url !== PATH)).toEqual([]);
  expect(at(seen, 5).atMs - at(seen, 4).atMs).toBeGreaterThanOrEqual(1_000);
});

it.each([
  { when: 'the receiver refuses it', code: 410, ageSeconds: 0 },
  { when: 'it is three days old', code: 503, ageSeconds: 4 * DAY },
])('gives a message up when $when, and shows that without a secret', async ({ code, ageSeconds }) => {
  const { runtime, queue, seen, url, host, time, change, deliver, untilSent } = await setUp([status(code)]);
  const warn = vi.spyOn(runtime.log, 'warn');
  time.nowMs -= ageSeconds * 1000;
  await change(1, `It said ${url} and ${KEY}.`);
  await change(0);
  deliver();
  await untilSent();
  expect(seen.map(({ type }) => type)).toEqual(['feed.failed', 'feed.recovered']);
  expect(await queue.getFailedCount()).toBe(1);

  const api = await serveApi(runtime);
  const board = await (
    await api.fetch('/admin/queues/api/queues?activeQueue=webhook&status=latest', api.asAdmin)
  ).text();
  expect(board).toContain(`Webhook 1 answered ${code}. The feed.failed message is given up.`);
  const shown = [board, JSON.stringify([warn.mock.calls, at(seen, 0).data, await runtime.broker.redis.keys('*')])];
  for (const path of ['health', 'feeds', '/api/v1/settings', '/metrics'])
    shown.push(await (await api.fetch(path)).text());
  for (const secret of ['quince', 'medlar', 'damson', host, KEY]) expect(shown.join()).not.toContain(secret);
});

it('says nothing of a replay', async () => {
  const { change } = await setUp([], {}, { origin: 'replay' });
  expect(await change(1)).toEqual([0, 0, 0]);
});

async function setUpLines(lagSeconds: number) {
  const test = await setUp([], { on: ['delay'] });
  const { runtime, time } = test;
  await runtime.start(startDiffer, startAggregator);
  const first = floorTo(toSeconds(time.nowMs), 300);
  /** Opens a window with this delay on one of two lines, which closes the one before. */
  async function open(index: number, delay: number) {
    const start = first + index * 300;
    time.nowMs = (start + lagSeconds) * 1000;
    const trips = [aTrip('a', { line: 'r1', delay }), aTrip('b', { line: 'r2', delay: 60 })];
    await publish(runtime, aSnapshot(start, { trips }));
    if (index > 0) await expect.poll(() => latestWindowStart(runtime.db, 'city'), PATIENTLY).toBe(start - 300);
    // The writer marks a window as stored a moment after it has stored it.
    await expect.poll(() => runtime.broker.queue('write').getActiveCount(), PATIENTLY).toBe(0);
    return test.look();
  }
  return { ...test, first, open };
}

it('tells of a line that falls behind and recovers, by closed windows alone', async () => {
  const { seen, first, open, deliver, untilSent } = await setUpLines(0);
  deliver();
  const counts = [];
  for (const [index, delay] of [700, 900, 30, 30, 30].entries()) counts.push(await open(index, delay));
  expect(counts).toEqual([0, 1, 0, 0, 1]);
  await untilSent();
  expect(seen).toMatchObject([
    { type: 'line.behind', data: { line: 'r1', medianDelay: 700, limit: 600, windowStart: isoTime(first) } },
    { type: 'line.recovered', data: { line: 'r1', medianDelay: 30, windowEnd: isoTime(first + 1_200) } },
  ]);
});

it('says nothing of windows that are stored long after their time', async () => {
  const { open } = await setUpLines(DAY);
  expect([await open(0, 700), await open(1, 700)]).toEqual([0, 0]);
});
