import { range } from '@linepulse/base';
import { startDiffer } from '@linepulse/differ';
import { openFeed, readSnapshot } from '@linepulse/formats/gtfs-realtime';
import { MINUTE } from '@linepulse/model';
import { createCity } from '@linepulse/simulator';
import { loadTrips } from '@linepulse/statistics/visits';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { PATIENTLY, send, sendSnapshot, untilDrained } from '@linepulse/tools/testing/pipeline';
import { type TestRuntime, testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { timetableOfZip } from '@linepulse/tools/testing/timetables';
import { expect, it } from 'vitest';
import { startAggregator } from './index.ts';

const runtimes = useRuntimes();
const seed = Number(process.env.SEED ?? 1);
const city = createCity({ seed, lines: 4, dropoutShare: 0.2, keepPassedStops: false, sendStopStatus: false });
const timetable = await timetableOfZip(city.timetableZip(2026));
const FEEDS = ['tripUpdates', 'vehiclePositions'] as const;
const TIMES = range((8 * MINUTE) / 20).map((poll) => T + 20 * poll);

async function open(shards: number): Promise<TestRuntime> {
  const network = testNetwork({ feeds: FEEDS.map((id) => ({ kind: 'recording', id })) });
  const runtime = await runtimes.open({ config: testConfig([network], { shards }) });
  await runtime.timetables.adopt('city', timetable);
  return runtime;
}

const poll = (runtime: TestRuntime, feed: (typeof FEEDS)[number], time: number) =>
  sendSnapshot(runtime, readSnapshot(openFeed(city[feed](time)), time, [timetable]).snapshot, feed);

async function finalTrips(runtime: TestRuntime) {
  for (const feed of FEEDS) await send(runtime, { type: 'end', time: 0, retire: false }, feed);
  await untilDrained(runtime);
  return loadTrips(runtime.db, { network: 'city' }, { limit: 1_000 });
}

it(`stores the same visits whatever the shards, the order of feeds and the restarts (SEED=${seed})`, async () => {
  const calm = await open(1);
  for (const time of TIMES) for (const feed of FEEDS) await poll(calm, feed, time);
  await calm.start(startDiffer, startAggregator);
  const expected = await finalTrips(calm);
  const sources = expected.flatMap(({ visits }) => visits.map(({ source }) => source));
  expect(sources.length).toBeGreaterThan(50);
  expect(sources).toContain('position');
  expect(sources.some((source) => source !== 'position')).toBe(true);

  const rough = await open(3);
  for (const feed of FEEDS.toReversed()) {
    for (const times of [TIMES.slice(0, 11), TIMES.slice(11)]) {
      const running = await rough.start(startDiffer, startAggregator);
      for (const time of times) await poll(rough, feed, time);
      await untilDrained(rough);
      await running.stop();
    }
  }
  await rough.start(startDiffer, startAggregator);
  expect(await finalTrips(rough)).toEqual(expected);
});

it('brings the SQL views up to date as each window ends', async () => {
  const runtime = await open(2);
  await runtime.start(startDiffer, startAggregator);
  for (const time of TIMES) await poll(runtime, 'tripUpdates', time);
  await expect
    .poll(async () => (await runtime.db.query('SELECT FROM stop_visits')).length, PATIENTLY)
    .toBeGreaterThan(0);
});
