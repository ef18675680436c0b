import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at, range } from '@linepulse/base';
import { apiClient } from '@linepulse/tools/testing/api';
import { runLinepulse, startLinepulse } from '@linepulse/tools/testing/cli';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { feedBody } from '@linepulse/tools/testing/feeds';
import { startOtlpReceiver } from '@linepulse/tools/testing/otlp-receiver';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { testFeedServer } from '@linepulse/tools/testing/polling';
import { inTurn } from '@linepulse/tools/testing/recorded-feed';
import { scratchFolder, useRuntimes } from '@linepulse/tools/testing/runtime';
import { timetableZip } from '@linepulse/tools/testing/timetables';
import { expect, it, onTestFinished } from 'vitest';

const runtimes = useRuntimes();
const KEY = 'k-123-secret';
const ROLES = ['api', 'fetcher', 'differ', 'aggregator', 'archiver'];

// The feed sends only times, so its delays show that the timetable was used: B is planned for 08:10.
const poll = (number: number) =>
  feedBody({ time: T + number * 100, trips: [{ tripId: 't1', stops: [{ stop: 'B', time: T + 660 + number * 30 }] }] });

it('gives a window and one connected trace from roles in separate processes, and leaks no key', {
  timeout: 180_000,
}, async () => {
  const { options, broker } = await runtimes.open();
  const [server, receiver, cwd] = [await testFeedServer(), await startOtlpReceiver(), scratchFolder()];
  writeFileSync(join(cwd, 'gtfs.zip'), timetableZip({ calls: { t1: 'A 07:50, B 08:10, C 08:20' } }));
  const trips = {
    url: `${server.serve('/feed', inTurn(4, poll))}?token=${KEY}`,
    interval: '1s',
    headers: { 'x-key': KEY },
  };
  writeFileSync(
    join(cwd, 'linepulse.yaml'),
    JSON.stringify({ networks: { city: { gtfs: 'gtfs.zip', feeds: { trips } } } }),
  );
  const { redisUrl: REDIS_URL, databaseUrl: DATABASE_URL, redisPrefix: LINEPULSE_PREFIX } = options;
  const env = { REDIS_URL, DATABASE_URL, LINEPULSE_PREFIX, LOG_LEVEL: 'debug', ...receiver.env };
  const workers = ROLES.map((role) => startLinepulse(['worker', role, '--port', '0'], { cwd, env }));
  onTestFinished(() => Promise.all(workers.map((worker) => worker.stop('SIGKILL'))).then(() => {}));
  await Promise.all(workers.map((worker) => worker.prints(/The \w+ is running/)));
  const api = apiClient(at(await at(workers, 0).prints(/http:\/\/[\d.:]+/), 0));

  await expect
    .poll(() => api.list('windows?dimension=line'), PATIENTLY)
    .toMatchObject([
      { start: '2026-01-05T08:00:00Z', id: 'r1', count: 3, mean: 90, min: 60, max: 120, partial: false },
      { start: '2026-01-05T08:05:00Z', count: 1, mean: 150, partial: true },
    ]);
  const token = at(await at(workers, 0).prints(/Admin pages: \S+token=(\S+)/), 1);
  const answers = await Promise.all(
    ['feeds', '/metrics', '/admin/queues/api/queues?activeQueue=poll&status=completed'].map(async (path) =>
      (await api.fetch(path, { headers: { authorization: `Bearer ${token}` } })).text(),
    ),
  );
  expect(await Promise.all(workers.map(async (worker) => (await worker.stop()).code))).toEqual(ROLES.map(() => 0));

  const { traceId } = at(
    receiver.spans.filter(({ name }) => name === 'diff'),
    1,
  );
  const trace = receiver.spans.filter((span) => span.traceId === traceId);
  const roots = trace.filter(({ parentSpanId }) => !trace.some(({ spanId }) => spanId === parentSpanId));
  expect(roots).toMatchObject([{ name: 'poll', service: 'linepulse-fetcher' }]);
  expect(trace.map(({ service, name }) => `${service} ${name}`)).toEqual(
    expect.arrayContaining(['linepulse-fetcher fetch', 'linepulse-fetcher decode', 'linepulse-differ diff']),
  );
  const shards = trace.flatMap(({ attributes }) => attributes.filter(({ key }) => key === 'linepulse.shard'));
  expect(shards.map(({ value }) => Number(value.intValue)).sort()).toEqual(range(4));

  const archive = readdirSync(join(cwd, '.linepulse/archive'), { recursive: true, withFileTypes: true }).filter(
    (file) => file.isFile(),
  );
  expect(archive.length).toBeGreaterThan(1);
  const inRedis = await Promise.all(
    (await broker.redis.keys(`${LINEPULSE_PREFIX}:*`)).map((key) => broker.redis.hgetall(key).catch(() => key)),
  );
  const kept = [
    answers,
    receiver.spans,
    inRedis,
    workers.map(({ output }) => output),
    archive.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1')),
  ];
  expect(JSON.stringify(kept)).not.toContain(KEY);
});

it('says which service is missing', async () => {
  const cwd = scratchFolder();
  writeFileSync(
    join(cwd, 'linepulse.yaml'),
    'networks: { city: { feeds: { trips: { url: "http://127.0.0.1:1/" } } } }',
  );
  expect(await runLinepulse(['worker', 'differ'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('REDIS_URL is not set'),
  });
});
