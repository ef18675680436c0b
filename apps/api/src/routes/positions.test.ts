import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startAggregator } from '@linepulse/aggregator';
import { range } from '@linepulse/base';
import type { Config } from '@linepulse/config';
import { startDiffer } from '@linepulse/differ';
import type { Snapshot } from '@linepulse/model';
import type { Runtime } from '@linepulse/pipeline';
import { serveApi } from '@linepulse/tools/testing/api';
import { drive, placeAt, snapshotsOf, steadily, strips } from '@linepulse/tools/testing/drives';
import { aSnapshot, aTrip, EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { sendSnapshot, untilDrained } from '@linepulse/tools/testing/pipeline';
import { scratchFolder, testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { latLngToCell } from 'h3-js';
import { expect, it } from 'vitest';

const runtimes = useRuntimes();
const TRAIL = 'trips/t1~20260105/trail';

function configWith(geojson: string, shards = 4): Config {
  const areas = join(scratchFolder(), 'areas.geojson');
  writeFileSync(areas, `\ufeff${geojson}`);
  return testConfig([testNetwork({ areas })], { shards });
}

async function play(runtime: Runtime, snapshots: Snapshot[], feed?: string): Promise<void> {
  for (const snapshot of snapshots) await sendSnapshot(runtime, snapshot, feed);
  await untilDrained(runtime);
}

async function start(config = testConfig()) {
  const runtime = await runtimes.open({ config });
  return { runtime, roles: await runtime.start(startDiffer, startAggregator), api: await serveApi(runtime) };
}

it('gives the same answers with one shard as with five, in two processes that race and restart', async () => {
  const fleet = range(8).map((index) =>
    drive(`v${index}`, steadily({ speed: 4 + index }), {
      line: `r${index}`,
      trip: aTrip(`t${index}`),
      delay: 10 * index,
    }),
  );
  const polls = snapshotsOf(...fleet);
  const districts = strips({ west: [0, 2_000], east: [2_000, 9_000] });
  const [calm, rough] = [await start(configWith(districts, 1)), await start(configWith(districts, 5))];
  await play(calm.runtime, polls);
  await (await runtimes.open(rough.runtime.options)).start(startDiffer, startAggregator);
  await play(rough.runtime, polls.slice(0, 9));
  await rough.roles.stop();
  await play(rough.runtime, polls.slice(9));

  expect(await calm.api.list('positions')).toHaveLength(8 * 21);
  for (const path of ['positions', 'areas', TRAIL])
    expect(await rough.api.list(path)).toEqual(await calm.api.list(path));
});

it('keeps every recent point of a trail and a few of the old ones, and lets them all expire', async () => {
  const { runtime, api } = await start();
  await play(runtime, [aSnapshot(T - 1, { trips: [aTrip('t1', { delay: 95 })] })]);
  const undated = aTrip('t1', { key: 't1~', serviceDate: null });
  await play(runtime, snapshotsOf(drive('v1', steadily({ every: 1, seconds: 239 }), { trip: undated })), 'positions');

  const trail = await api.list<{ time: string }>(TRAIL);
  expect(trail.map(({ time }) => Date.parse(time) / 1000 - T)).toEqual([
    0,
    30,
    ...range(180).map((second) => 60 + second),
  ]);
  expect(trail[1]).toEqual({
    time: '2026-01-05T08:00:30Z',
    lat: 0,
    lon: 10.002698,
    speed: 10,
    delay: 95,
    vehicle: 'v1',
    gap: false,
  });
  const { redis, prefix } = runtime.broker;
  const keys = [...(await redis.keys(`${prefix}:*:trail*`)), ...(await redis.keys(`${prefix}:*:areas:*`))];
  expect(keys.length).toBeGreaterThan(3);
  for (const key of keys) expect(await redis.ttl(key)).toBeGreaterThan(0);
});

it('gives a vehicle without a trip a trail, of its last two hours', async () => {
  const { runtime, api } = await start();
  await play(runtime, snapshotsOf(drive('0018/00423', steadily({ every: 180, seconds: 9_000 }), { trip: null })));
  const trail = await api.list('vehicles/0018%2F00423/trail');
  expect([trail.length, trail[0]?.time]).toEqual([41, '2026-01-05T08:30:00Z']);
});

it('gives area speeds for spans that end at the latest data, and starts afresh for new outlines', async () => {
  const { runtime, api } = await start(configWith(strips({ town: [-1e5, 1e5], sea: [-2e5, -1e5] })));
  expect(await api.list('areas')).toMatchObject([{ id: 'sea' }, { id: 'town', speed: null, asOf: null }]);
  await play(runtime, snapshotsOf(drive('v1', steadily({ speed: 6, every: 60 }))));
  expect(await api.list('areas?span=1h')).toMatchObject([{ speed: null }, { speed: 6 }]);
  await play(runtime, snapshotsOf(drive('v1', steadily({ speed: 12, every: 60, start: 2_400 }))));

  const times = { from: '2026-01-05T08:21:00Z', asOf: '2026-01-05T08:50:00Z' };
  expect(await api.list('areas?span=30m')).toEqual([
    { id: 'sea', name: 'The sea', speed: null, delay: null, count: 0, seconds: 0, ...times },
    { id: 'town', name: 'The town', speed: 12, delay: null, count: 9, seconds: 540, ...times },
  ]);
  expect(await api.list('areas?span=1h')).toMatchObject([{ speed: null }, { speed: 9 }]);
  const redrawn = await runtimes.open({ ...runtime.options, config: configWith(strips({ town: [0, 1e5] })) });
  expect(await (await serveApi(redrawn)).list('areas')).toMatchObject([{ id: 'town', count: 0 }]);
});

it('falls back on hexagons, and stores no positions or trails when told not to', async () => {
  const config = testConfig();
  const { runtime, api } = await start({
    ...config,
    retention: { ...config.retention, positionsSeconds: 0, trailsSeconds: 0 },
  });
  await play(runtime, snapshotsOf(drive('v1', steadily({ speed: 2, every: 60, seconds: 1_200 }))));
  const { lat, lon } = placeAt(1_200);
  const middle = (await api.list('areas')).find(({ id }) => id === latLngToCell(lat, lon, 8));
  expect(middle).toMatchObject({ name: null, speed: 2 });
  expect([await api.list('positions'), await api.list(TRAIL)]).toEqual([[], []]);
});

it('lists, filters, pages and plays back stored positions', async () => {
  const { runtime, api } = await start();
  const json = async (path: string) => JSON.parse(await (await api.fetch(path)).text());
  expect(await json('positions/range')).toEqual({ from: null, to: null });
  const reports = steadily({ every: 20, seconds: 120 });
  await play(
    runtime,
    snapshotsOf(drive('a', reports, { bearing: 90 }), drive('b', reports, { line: 'r8', trip: null })),
  );

  expect(await json('positions/range')).toEqual({ from: '2026-01-05T08:00:00Z', to: '2026-01-05T08:02:01Z' });
  const { data, next } = await json('positions?limit=5');
  expect([...data, ...(await api.list(`positions?cursor=${next}`))]).toEqual(await api.list('positions'));
  expect(await api.list(`positions?line=r8&bbox=${placeAt(700).lon},-1,11,1&to=2026-01-05T08:02Z`)).toMatchObject([
    { vehicle: 'b', time: '2026-01-05T08:01:20Z' },
    { vehicle: 'b', time: '2026-01-05T08:01:40Z' },
  ]);
  expect((await (await api.fetch('positions?format=csv')).text()).trim().split('\n')).toHaveLength(15);

  const { tracks } = await json('positions/playback?from=2026-01-05T08:00Z&to=2026-01-05T08:02Z&step=30');
  expect(tracks).toMatchObject([
    { vehicle: 'a', seconds: [0, 40, 60, 100], lon: [10, 10.0036, 10.0054, 10.00899], bearing: [90, 90, 90, 90] },
    { vehicle: 'b', line: 'r8', tripKey: null },
  ]);
  expect((await api.fetch('positions/playback?from=2026-01-05&to=2026-01-06')).status).toBe(400);
});
