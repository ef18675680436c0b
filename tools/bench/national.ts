import { at } from '@linepulse/base';
import { simulatedFeed } from './harness/inputs.ts';
import { cpuFigures, installFeed, measureBodies, phasesOf, SNAPSHOTS } from './harness/played-feed.ts';
import type { Benchmark } from './harness/report.ts';
import { startRig } from './harness/rig.ts';

const national: Benchmark = async (defer) => {
  const { timetable, bodies } = await simulatedFeed(17_000, SNAPSHOTS);
  const rig = await startRig(defer);
  const feed = await installFeed(defer, rig, timetable, bodies);
  const { warmUp, run, profiled } = phasesOf(bodies);
  await feed.play(warmUp);
  await at(rig.hosts, 0)('longestBlockMs');
  const measured = await measureBodies(feed, run);
  const blockMs = await at(rig.hosts, 0)('longestBlockMs');
  const { peakBytes } = await at(rig.hosts, 0)('usage');
  return [
    ...cpuFigures(measured, { profile: () => feed.profile(() => feed.play(profiled)) }),
    { what: '  of which Redis', value: measured.redis, unit: 'ms' },
    { what: 'Longest hold-up of the event loop', value: blockMs, unit: 'ms' },
    { what: 'Peak memory of the workers', value: peakBytes / 2 ** 20, unit: 'MB' },
    { what: 'Memory of Redis', value: (await feed.redisInfo('used_memory')) / 2 ** 20, unit: 'MB' },
  ];
};

export default national;
