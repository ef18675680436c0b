import { at } from '@linepulse/base';
import { simulatedFeed } from './harness/inputs.ts';
import { medians } from './harness/measure.ts';
import { installFeed, measureBodies, REPEATS, SNAPSHOTS, SNAPSHOTS_PER_RUN } from './harness/played-feed.ts';
import type { Benchmark, Defer } from './harness/report.ts';
import { startRig } from './harness/rig.ts';

async function sized(defer: Defer, trips: number) {
  const { timetable, bodies } = await simulatedFeed(trips, SNAPSHOTS);
  const rig = await startRig(defer);
  const feed = await installFeed(defer, rig, timetable, bodies);
  await feed.play(bodies.splice(0, 1));
  const { cpuMs } = await medians(REPEATS, async () => ({
    cpuMs: (await measureBodies(feed, bodies.splice(0, SNAPSHOTS_PER_RUN))).oursMs,
  }));
  const bytes = (await at(rig.hosts, 0)('usage')).peakBytes + (await feed.redisInfo('used_memory_peak'));
  await feed.stop();
  return { cpuMs, megabytes: bytes / 2 ** 20 };
}

const trips: Benchmark = async (defer) => {
  const [city, country] = [await sized(defer, 1_700), await sized(defer, 17_000)];
  const growth = { unit: '×', target: { atMost: 12 } };
  return [
    { what: 'CPU of 17,000 trips beside 1,700', value: country.cpuMs / city.cpuMs, ...growth },
    { what: 'Peak memory of 17,000 trips beside 1,700', value: country.megabytes / city.megabytes, ...growth },
    { what: '  1,700 trips: CPU of a snapshot', value: city.cpuMs, unit: 'ms' },
    { what: '  1,700 trips: peak memory, with Redis', value: city.megabytes, unit: 'MB' },
    { what: '  17,000 trips: peak memory, with Redis', value: country.megabytes, unit: 'MB' },
  ];
};

export default trips;
