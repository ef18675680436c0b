import { setTimeout as sleep } from 'node:timers/promises';
import { at } from '@linepulse/base';
import { type Body, simulatedFeed } from './harness/inputs.ts';
import { medians } from './harness/measure.ts';
import { installFeed, type PlayedFeed, SNAPSHOTS } from './harness/played-feed.ts';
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

const idlePolls: Benchmark = async (defer) => {
  const { timetable, bodies } = await simulatedFeed(17_000, SNAPSHOTS);
  const body = at(bodies, 0);
  const feed = await installFeed(defer, await startRig(defer), timetable, [body]);
  return [
    { what: 'CPU of a repeated national snapshot', value: await idlePollMs(feed, body, {}), unit: 'ms' },
    { what: 'CPU of a 304', value: await idlePollMs(feed, body, { etag: '"same"' }), unit: 'ms' },
  ];
};

export default idlePolls;
