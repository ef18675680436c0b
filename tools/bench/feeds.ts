import { setTimeout as sleep } from 'node:timers/promises';
import { at } from '@linepulse/base';
import { Offsets } from '@linepulse/pipeline';
import { POLL_SECONDS, simulatedFeed } from './harness/inputs.ts';
import { serveManyFeeds } from './harness/many-feeds.ts';
import { SNAPSHOTS_PER_RUN } from './harness/played-feed.ts';
import type { Benchmark, Defer } from './harness/report.ts';
import { startRig } from './harness/rig.ts';

const ROUND_MS = POLL_SECONDS * 1000;
/** The first rounds, in which all is new, do not count for CPU. The rest are a window long, and one ends in them. */
const ROUNDS = { warmUp: 2, counted: SNAPSHOTS_PER_RUN };

/** A poll is missed when the gap since the last is nearer to two intervals than to one. */
const missedAmong = (timesMs: number[]): number =>
  timesMs
    .slice(1)
    .reduce((sum, ms, index) => sum + Math.max(0, Math.round((ms - at(timesMs, index)) / ROUND_MS) - 1), 0);

/** Polls in real time. */
async function polled(defer: Defer, count: number) {
  const { bodies } = await simulatedFeed(200);
  const { config, polledAtMs, networks, accepted } = await serveManyFeeds(defer, count, bodies, POLL_SECONDS);
  const rig = await startRig(defer);
  await rig.setClock(at(bodies, 0).time * 1000);
  const installation = await rig.install(config);
  const { broker } = installation;
  const startMs = Date.now();
  await sleep(ROUNDS.warmUp * ROUND_MS);
  const cpu = await installation.cpuOf(() => sleep(ROUNDS.counted * ROUND_MS));

  const asked = networks.map((network) => [startMs, ...polledAtMs(network), Date.now()]);
  const allOffsets = await Promise.all(networks.map((network) => Offsets.read(broker, network)));
  const behind = allOffsets.filter(
    (offsets) => offsets.feedsWithWork.length + offsets.shardsWithWork.length > 0,
  ).length;
  const fewestAccepted = Math.min(...(await accepted(broker)));
  const bytes = (await at(rig.hosts, 0)('usage')).peakBytes + (await installation.redisInfo('used_memory_rss'));
  await installation.stop();
  const missed = asked.reduce((sum, timesMs) => sum + missedAmong(timesMs), 0);
  return { ...cpu, ours: cpu.workers + cpu.redis, megabytes: bytes / 2 ** 20, missed, behind, fewestAccepted };
}

const feeds: Benchmark = async (defer) => {
  const [few, many] = [await polled(defer, 50), await polled(defer, 500)];
  const growth = { unit: '×', target: { atMost: 12 } };
  const ofCore = (what: string, ms: number) => ({
    what,
    value: (100 * ms) / (ROUNDS.counted * ROUND_MS),
    unit: '% core',
  });
  return [
    { what: '500 feeds of 200 trips every 20 s: polls missed', value: many.missed, unit: '', target: { atMost: 0 } },
    { what: '  fewest snapshots of any feed, in 17 rounds', value: many.fewestAccepted, unit: '' },
    { what: '  feeds with work in hand at the end', value: many.behind, unit: '' },
    { what: '  peak memory, with Redis', value: many.megabytes, unit: 'MB', target: { below: 1024 } },
    ofCore('  workers and Redis', many.ours),
    ofCore('  of which Redis', many.redis),
    ofCore('  besides: PostgreSQL', many.database),
    { what: 'CPU of 500 feeds beside 50', value: many.ours / few.ours, ...growth },
    { what: 'Peak memory of 500 feeds beside 50', value: many.megabytes / few.megabytes, ...growth },
    ofCore('  50 feeds: workers and Redis', few.ours),
    { what: '  50 feeds: peak memory, with Redis', value: few.megabytes, unit: 'MB' },
  ];
};

export default feeds;
