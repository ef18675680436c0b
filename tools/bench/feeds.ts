import { setTimeout as sleep } from 'node:timers/promises';
import { at } from '@linepulse/base';
import { Offsets } from '@linepulse/pipeline';
import { withCleanUp } from './harness/clean-up.ts';
import { POLL_SECONDS, simulatedFeed } from './harness/inputs.ts';
import { serveManyFeeds } from './harness/many-feeds.ts';
import { peakMegabytesOf, totalOf } from './harness/processes.ts';
import type { Benchmark, Defer, Figure } from './harness/report.ts';
import { startRig } from './harness/rig.ts';

const ROUND_MS = POLL_SECONDS * 1000;
/** The first round, in which all is new, does not count for CPU. The last is profiled. */
const COUNTED_ROUNDS = 7;
/** So that the sixth poll ends a window, and there is time to store it. */
const FIRST_BODY = 10;

/** A poll is missed when the gap since the last is nearer to two intervals than to one. */
const missedAmong = (timesMs: number[]): number =>
  timesMs
    .slice(1)
    .reduce((sum, ms, index) => sum + Math.max(0, Math.round((ms - at(timesMs, index)) / ROUND_MS) - 1), 0);

/** Polls in real time. */
async function polled(defer: Defer, count: number, shape: 'separate networks' | 'one network'): Promise<Figure[]> {
  const bodies = (await simulatedFeed(200)).bodies.slice(FIRST_BODY);
  const { config, polledAtMs, networks, accepted } = await serveManyFeeds(defer, count, bodies, POLL_SECONDS, shape);
  const rig = await startRig(defer);
  await rig.setClock(at(bodies, 0).time * 1000);
  const { broker, cpuOf, profile, redisInfo, stop } = await rig.install(config);
  const startMs = Date.now();
  const counted = sleep(ROUND_MS).then(() => cpuOf(() => sleep(COUNTED_ROUNDS * ROUND_MS)));
  const megabytes = await peakMegabytesOf(() => counted);
  const hotspots = await profile(() => sleep(ROUND_MS));

  const missed = polledAtMs().reduce((sum, timesMs) => sum + missedAmong([startMs, ...timesMs, Date.now()]), 0);
  const offsets = await Promise.all(networks.map((network) => Offsets.read(broker, network)));
  const behind = offsets.reduce(
    (sum, { feedsWithWork, shardsWithWork }) => sum + feedsWithWork.length + shardsWithWork.length,
    0,
  );
  const fewest = Math.min(...(await accepted(broker)));
  const [workers, redis] = [(await at(rig.hosts, 0)('usage')).peakBytes, await redisInfo('used_memory_rss')];
  await stop();
  const [cpu, name] = [await counted, `${count.toLocaleString('en')} feeds of 200 trips, as ${shape}`];
  return [
    {
      what: `${name}: polls missed`,
      value: missed,
      unit: '',
      target: { atMost: 0 },
      cpu,
      profile: async () => hotspots,
    },
    { what: `  fewest snapshots of any feed, in ${COUNTED_ROUNDS + 2} rounds`, value: fewest, unit: '' },
    { what: '  differs and shards with work in hand at the end', value: behind, unit: '' },
    { what: '  cores kept busy', value: totalOf(cpu) / (COUNTED_ROUNDS * ROUND_MS), unit: '' },
    { what: `${name}: peak memory`, value: megabytes, unit: 'MB', target: { below: 1_200 } },
    { what: '  the workers', value: workers / 1e6, unit: 'MB' },
    { what: '  Redis', value: redis / 1e6, unit: 'MB' },
  ];
}

const feeds: Benchmark = async (_defer, { feeds: count, only }) => {
  const figures: Figure[] = [];
  for (const shape of ['separate networks', 'one network'] as const)
    if (new RegExp(only).test(shape)) figures.push(...(await withCleanUp((defer) => polled(defer, count, shape))));
  return figures;
};

export default feeds;
