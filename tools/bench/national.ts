import { setTimeout as sleep } from 'node:timers/promises';
import { at } from '@linepulse/base';
import { type Body, simulatedFeed } from './harness/inputs.ts';
import { medians } from './harness/measure.ts';
import {
  cpuFigures,
  installFeed,
  measureBodies,
  type PlayedFeed,
  REPEATS,
  SNAPSHOTS,
  SNAPSHOTS_PER_RUN,
} from './harness/played-feed.ts';
import { totalOf } from './harness/processes.ts';
import type { Benchmark } from './harness/report.ts';
import { startRig } from './harness/rig.ts';

/** Long enough for the regular sweeps to weigh about the same on both sides. */
const SPAN_MS = 12_000;

/** The CPU time of a poll that brings nothing new: that of some, less that of as long a wait with polling paused. */
async function idlePollMs(feed: PlayedFeed, { bytes }: Body, headers: Record<string, string>): Promise<number> {
  const reply = { body: bytes, headers };
  const queue = feed.broker.queue('poll');
  await feed.keepAnswering(reply, SPAN_MS);
  const { ms } = await medians({ warmUps: 0, runs: 3 }, async () => {
    let polls = 0;
    await feed.answer(reply);
    const busy = await feed.cpuOf(async () => {
      polls = await feed.keepAnswering(reply, SPAN_MS);
    });
    await queue.pause();
    // The poll that was waiting must not time out.
    await feed.keepAnswering(reply, 1_000);
    const idle = await feed.cpuOf(() => sleep(SPAN_MS));
    await queue.resume();
    return { ms: (totalOf(busy) - totalOf(idle)) / polls };
  });
  return ms;
}

const national: Benchmark = async (defer) => {
  const { timetable, bodies } = await simulatedFeed(17_000, SNAPSHOTS);
  const rig = await startRig(defer);
  const feed = await installFeed(defer, rig, timetable, bodies);
  const last = at(bodies, bodies.length - 1);
  await feed.play(bodies.splice(0, 1));
  const measured = await medians(REPEATS, async () => ({
    ...(await measureBodies(feed, bodies.splice(0, SNAPSHOTS_PER_RUN))),
    blockMs: await at(rig.hosts, 0)('longestBlockMs'),
  }));
  const { peakBytes } = await at(rig.hosts, 0)('usage');
  const redisBytes = await feed.redisInfo('used_memory');

  const shareOfSnapshot = (ms: number) => (100 * ms) / measured.oursMs;
  const repeated = shareOfSnapshot(await idlePollMs(feed, last, {}));
  const notModified = shareOfSnapshot(await idlePollMs(feed, last, { etag: '"last"' }));
  return [
    ...cpuFigures(measured),
    { what: 'CPU of a 304 beside a snapshot', value: notModified, unit: '%', target: { atMost: 2 } },
    { what: 'CPU of a repeated header beside a snapshot', value: repeated, unit: '%', target: { atMost: 10 } },
    { what: 'Longest hold-up of the event loop', value: measured.blockMs, unit: 'ms' },
    { what: 'Peak memory of the workers', value: peakBytes / 2 ** 20, unit: 'MB' },
    { what: 'Memory of Redis', value: redisBytes / 2 ** 20, unit: 'MB' },
    {
      what: 'Such feeds that a core of Redis carries, polled every 20 s',
      value: 20_000 / measured.redis,
      unit: 'feeds',
    },
  ];
};

export default national;
