import { PassThrough } from 'node:stream';
import { type Config, redactorFor } from '@linepulse/config';
import { startFetcher } from '@linepulse/fetcher';
import { createLogger } from '@linepulse/telemetry';
import { serveApi } from '@linepulse/tools/testing/api';
import { feedBody } from '@linepulse/tools/testing/feeds';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { httpFeed, pollingConfig, testFeedServer } from '@linepulse/tools/testing/polling';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';

const runtimes = useRuntimes();

interface BoardJob {
  name: string;
  failedReason?: string;
  returnValue?: string;
  attempts: number;
}

/** A fetcher and an API. The clock stands still, so each feed is polled once and all later ticks are idle. */
async function fetcherWithBoard(config: Config) {
  const destination = new PassThrough();
  const log = createLogger({ redact: redactorFor(config), destination });
  const nowMs = Date.now();
  const runtime = await runtimes.open({ config, log, clock: () => nowMs });
  await runtime.start(startFetcher);
  const api = await serveApi(runtime);
  const { asAdmin } = api;
  async function jobs(queue: string, status: string): Promise<BoardJob[]> {
    const response = await api.fetch(`/admin/queues/api/queues?activeQueue=${queue}&status=${status}`, asAdmin);
    const { queues } = JSON.parse(await response.text());
    return queues.find(({ name }: BoardJob) => name === queue).jobs;
  }
  const nextTickMs = async () => (await runtime.broker.queue('poll').getJobSchedulers())[0]?.next ?? 0;
  async function afterSomeTicks(): Promise<void> {
    const firstMs = await nextTickMs();
    await expect.poll(nextTickMs, PATIENTLY).toBeGreaterThan(firstMs + 1_000);
  }
  return { runtime, api, asAdmin, jobs, afterSomeTicks, logged: () => String(destination.read() ?? '') };
}

it('shows a bad poll as one failed job, with the sentence of the Feeds page, and keeps no idle tick', async () => {
  const server = await testFeedServer();
  const config = pollingConfig([httpFeed(server.serve('/feed', { status: 401 }), { intervalSeconds: 0.2 })]);
  const { api, jobs, afterSomeTicks, logged } = await fetcherWithBoard(config);
  await expect.poll(() => jobs('poll', 'failed'), PATIENTLY).toHaveLength(1);
  await afterSomeTicks();

  const [feed] = await api.list('feeds');
  expect(feed?.summary).toMatch(/answered 401 Unauthorized\. Check the credentials/);
  expect(await jobs('poll', 'failed')).toMatchObject([
    { name: 'city/trips', failedReason: feed?.summary, attempts: 1 },
  ]);
  expect(await jobs('poll', 'completed')).toEqual([]);
  expect(server.requests()).toHaveLength(1);
  expect(logged().match(/answered 401|"level":50|"stack"/g)).toEqual(['answered 401']);
});

it('keeps a good poll with its result', async () => {
  const server = await testFeedServer();
  const config = pollingConfig([httpFeed(server.serve('/feed', { body: feedBody({ time: 1_000 }) }))]);
  const { jobs } = await fetcherWithBoard(config);
  await expect.poll(() => jobs('poll', 'completed'), PATIENTLY).toMatchObject([{ returnValue: 'accepted' }]);
});

it('shows a failed import as one failed job with its sentence, and the next try as a delayed one', async () => {
  const server = await testFeedServer();
  const gtfs = { location: server.serve('/gtfs.zip', { body: '<html>Moved</html>' }), headers: {} };
  const { runtime, jobs, logged } = await fetcherWithBoard(pollingConfig([], { gtfs }));
  await expect.poll(() => jobs('timetable', 'failed'), PATIENTLY).toHaveLength(1);

  const { error } = await runtime.timetables.status('city');
  expect(error?.code).toBe('timetable-not-zip');
  expect(await jobs('timetable', 'failed')).toMatchObject([{ failedReason: `${error?.message} ${error?.advice}` }]);
  expect(await jobs('timetable', 'delayed')).toMatchObject([{ name: 'city' }]);
  expect(logged()).not.toMatch(/"level":50|"stack"/);
});

it('keeps keys out of jobs, and garbles nothing where a secret is "admin" or "1000"', async () => {
  const server = await testFeedServer();
  const page = '<html>Ask the admin for 1000 more: url-key-31415 header-key-27182</html>';
  const authorization = `Basic ${btoa('admin:swordfish')}`;
  const headers = { authorization, 'x-api-key': 'header-key-27182', 'x-page-size': '1000' };
  const plain = pollingConfig([httpFeed(`${server.serve('/feed', { body: page })}?key=url-key-31415`, { headers })]);
  const config = { ...plain, secrets: ['admin'], server: { ...plain.server, token: 'admin' } };
  const { runtime, api, asAdmin, jobs, logged } = await fetcherWithBoard(config);
  await expect.poll(() => jobs('poll', 'failed'), PATIENTLY).toHaveLength(1);

  const stored = JSON.stringify(await runtime.broker.queue('poll').getJobs());
  for (const text of [stored, JSON.stringify(await api.list('feeds')), logged()]) {
    expect(text).toContain('Ask the admin for 1000 more: *** ***');
    expect(text).not.toMatch(/url-key|header-key|swordfish/);
  }
  expect(JSON.stringify(await jobs('poll', 'failed'))).toContain('"removeOnComplete":1000');
  const board = await (await api.fetch('/admin/queues', asAdmin)).text();
  expect(board).toContain('<base href="/admin/queues/"');
  expect(board).not.toContain('***');
});
