import { at } from '@linepulse/base';
import { simulatedFeed } from './harness/inputs.ts';
import { medians } from './harness/measure.ts';
import {
  cpuFigures,
  installFeed,
  measureBodies,
  REPEATS,
  SNAPSHOTS,
  SNAPSHOTS_PER_RUN,
} from './harness/played-feed.ts';
import type { Benchmark } from './harness/report.ts';
import { startRig } from './harness/rig.ts';

const national: Benchmark = async (defer) => {
  const { timetable, bodies } = await simulatedFeed(17_000, SNAPSHOTS);
  const rig = await startRig(defer);
  const feed = await installFeed(defer, rig, timetable, bodies);
  await feed.play(bodies.splice(0, 1));
  const measured = await medians(REPEATS, async () => ({
    ...(await measureBodies(feed, bodies.splice(0, SNAPSHOTS_PER_RUN))),
    blockMs: await at(rig.hosts, 0)('longestBlockMs'),
  }));
  const { peakBytes } = await at(rig.hosts, 0)('usage');
  return [
    ...cpuFigures(measured, { profile: () => feed.profile(() => feed.play(bodies)) }),
    { what: '  of which Redis', value: measured.redis, unit: 'ms' },
    { what: 'Longest hold-up of the event loop', value: measured.blockMs, unit: 'ms' },
    { what: 'Peak memory of the workers', value: peakBytes / 2 ** 20, unit: 'MB' },
    { what: 'Memory of Redis', value: (await feed.redisInfo('used_memory')) / 2 ** 20, unit: 'MB' },
  ];
};

export default national;
