import { spawn } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { at, type Random, range, seededRandom } from '@linepulse/base';
import { startDiffer } from '@linepulse/differ';
import type { Snapshot } from '@linepulse/model';
import { apiClient } from '@linepulse/tools/testing/api';
import { startLinepulse } from '@linepulse/tools/testing/cli';
import { anAlert, aSnapshot, aTrip, aVehicle, EIGHT_O_CLOCK } from '@linepulse/tools/testing/entities';
import { PATIENTLY, publish } from '@linepulse/tools/testing/pipeline';
import { scratchFolder, type TestRuntime, useRuntimes } from '@linepulse/tools/testing/runtime';
import { StreamClient } from '@linepulse/tools/testing/stream-client';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { expect, it, onTestFinished } from 'vitest';

const seed = Number(process.env.SEED ?? 1);
const runtimes = useRuntimes();
const inProject = (path: string) => fileURLToPath(new URL(`../../../../${path}`, import.meta.url));

async function startApiProcess({ options, dataDir }: TestRuntime, port = '0') {
  const config = join(dataDir, 'linepulse.yaml');
  writeFileSync(config, 'networks: { city: { feeds: { trips: { url: "http://127.0.0.1/never-polled" } } } }');
  const env = { REDIS_URL: options.redisUrl, DATABASE_URL: options.databaseUrl, LINEPULSE_PREFIX: options.redisPrefix };
  const command = startLinepulse(['worker', 'api', '--config', config, '--port', port], { env });
  const kill = () => command.stop('SIGKILL');
  onTestFinished(async () => void (await kill()));
  const [url] = await command.prints(/http:\/\/127\.0\.0\.1:\d+/);
  return { ...apiClient(url), kill };
}

/** A few entities that come and go, change line, move in and out of a box, and take their line from their trip. */
function randomSnapshot(random: Random, time: number, feed: string): Snapshot {
  const oneOf = <Value>(...values: Value[]) => at(values, Math.floor(random() * values.length));
  const some = range(6).filter(() => random() < 0.8);
  const trips = some.map((n) => aTrip(`t${n}`, { line: oneOf('r1', 'r1', 'r2'), delay: oneOf(0, 0, 60, null) }));
  const vehicles = some.map((n) => {
    const trip = oneOf(aTrip(`t${n}`), aTrip(`t${n}`), aTrip('t0'), null);
    return aVehicle(`v${n}`, { trip, line: oneOf(null, null, 'r1', 'r2'), lat: oneOf(60.5, 60.5, 62) });
  });
  const alerts = some.map((n) => {
    const selector = { agency: null, line: n ? oneOf('r1', 'r1', 'r1', 'r2') : null, tripId: 't0' };
    const activePeriods = range(40)
      .map((k) => EIGHT_O_CLOCK + k * 100 + n * 10)
      .map((start) => ({ start, end: start + 50 }));
    return anAlert(`a${n}`, {
      activePeriods,
      selectors: [{ ...selector, routeType: null, direction: null, serviceDate: null, startTime: null, stop: null }],
    });
  });
  return aSnapshot(
    time,
    { trips: { trips }, positions: { vehicles }, alerts: { alerts }, mixed: { trips, vehicles } }[feed],
  );
}

const FILTERS = [
  { trip: '', vehicle: '', alert: '' },
  { trip: 'line=r1', vehicle: 'line=r1', alert: 'line=r1' },
  { trip: 'line=r2', vehicle: 'line=r2&bbox=24,60,25,61', alert: 'line=r2' },
];

async function stateOf(api: ReturnType<typeof apiClient>, filter: (typeof FILTERS)[number]) {
  const lists = await Promise.all(Object.entries(filter).map(([entity, query]) => api.list(`${entity}s?${query}`)));
  return new Map(lists.flat().map((row) => [`${row.entity} ${row.feed} ${row.key ?? row.id}`, row]));
}

it(`leaves clients cut off at random, and by a killed server, with the server's state (SEED=${seed})`, async () => {
  const random = seededRandom(seed);
  const runtime = await runtimes.open();
  await runtime.start(startDiffer);
  let api = await startApiProcess(runtime);
  const watchers = FILTERS.flatMap((filter) =>
    [
      new StreamClient(filter.vehicle, 'websocket'),
      new StreamClient(filter.vehicle, 'sse'),
      new StreamClient(`${filter.vehicle}&every=0.1`),
    ].map((client) => ({ client, filter })),
  );
  const feeds = ['trips', 'positions', 'alerts', 'mixed'];
  for (const { client } of watchers) await client.connect(api.url, 1).told(1);

  for (const round of range(60)) {
    for (const { client } of watchers) {
      if (!client.isOpen && random() < 0.5) client.connect(api.url, 1 + Math.floor(random() * 25));
    }
    const feed = at(feeds, Math.floor(random() * feeds.length));
    await publish(runtime, randomSnapshot(random, EIGHT_O_CLOCK + round * 10, feed), feed);
    if (round === 25)
      await runtime.timetables.adopt('city', await timetableFrom({ calls: { t0: 's1 08:00, s2 08:10' } }));
    if (round === 42) {
      await api.kill();
      api = await startApiProcess(runtime);
    }
    if (round % 10 !== 9) continue;
    for (const { client, filter } of watchers) {
      const expected = await stateOf(api, filter);
      client.connect(api.url);
      await expect.poll(() => client.messages.some(({ kind }) => kind === 'synced'), PATIENTLY).toBe(true);
      expect(client.state, `round ${round}, ${client.query}`).toEqual(expected);
      expect(client.messages.map(({ kind }) => kind)).not.toContain('reset');
      client.disconnect();
    }
  }
  expect((await stateOf(api, at(FILTERS, 0))).size).toBeGreaterThan(10);
}, 180_000);

it('runs the consumer in the docs, which follows the stream across a restart of the server', async () => {
  const runtime = await runtimes.open();
  await runtime.start(startDiffer);
  await publish(runtime, aSnapshot(EIGHT_O_CLOCK, { trips: [aTrip('a'), aTrip('b')] }));
  const api = await startApiProcess(runtime);
  const [, text = ''] =
    /```js\n(.*?)\n```/s.exec(readFileSync(inProject('docs/reference/change-stream.md'), 'utf8')) ?? [];
  expect(text.split('\n')).toHaveLength(10);
  const folder = scratchFolder();
  writeFileSync(join(folder, 'follow.mjs'), text);
  symlinkSync(inProject('node_modules'), join(folder, 'node_modules'));
  const consumer = spawn(process.execPath, ['follow.mjs', `${api.url}/api/v1/networks/city/changes`], { cwd: folder });
  onTestFinished(() => void consumer.kill());
  let printed = '';
  consumer.stdout.on('data', (chunk) => {
    printed += chunk;
  });

  await expect.poll(() => printed, PATIENTLY).toContain('synced: 2 live');
  await api.kill();
  await publish(runtime, aSnapshot(EIGHT_O_CLOCK + 20, { trips: [aTrip('b')] }));
  await startApiProcess(runtime, new URL(api.url).port);
  await expect.poll(() => printed, PATIENTLY).toContain('missing: 1 live\nsynced: 1 live');
  expect(printed).not.toContain('reset');
});
