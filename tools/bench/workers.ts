import { availableParallelism } from 'node:os';
import { at } from '@linepulse/base';
import { type Body, simulatedFeed } from './harness/inputs.ts';
import { serveManyFeeds } from './harness/many-feeds.ts';
import { cpuMsOf, medians } from './harness/measure.ts';
import { totalOf } from './harness/processes.ts';
import type { Benchmark, Defer } from './harness/report.ts';
import { type Rig, startRig, until } from './harness/rig.ts';
import { throttle } from './harness/throttle.ts';

const FEEDS = 24;
const SNAPSHOTS = 16;
/** Faster than the workers can follow, so that they set the pace. */
const INTERVAL_SECONDS = 0.25;
/** Little enough that two such workers leave room for Redis, PostgreSQL and the publisher on two cores. */
const SHARE_OF_CORE = 0.4;

/** @param cores what each worker may have; by default all that it can get */
async function workOff(defer: Defer, rig: Rig, bodies: Body[], cores?: number) {
  const { config, networks, polledAtMs, accepted } = await serveManyFeeds(defer, FEEDS, bodies, INTERVAL_SECONDS);
  await rig.setClock(at(bodies, bodies.length - 1).time * 1000);
  const installation = await rig.install(config);
  const pids = await Promise.all(rig.hosts.map((host) => host('pid')));
  const startMs = performance.now();
  let publisherMs = 0;
  const cpu = await installation.cpuOf(async () => {
    const releases = cores ? pids.map((pid) => throttle(pid, cores)) : [];
    publisherMs = await cpuMsOf(async () => {
      // Asking Redis all the while would add to its time.
      await until('the requests', () => polledAtMs().every(({ length }) => length >= bodies.length));
      await until('the polls', async () => Math.min(...(await accepted(installation.broker))) === bodies.length);
      await Promise.all(networks.map((network) => installation.drained(network)));
    }).finally(() => {
      for (const release of releases) release();
    });
  });
  const ms = performance.now() - startMs;
  await installation.stop();
  return { ms, cores: (totalOf(cpu) + publisherMs) / ms, redisMs: cpu.redis / (FEEDS * bodies.length) };
}

/**
 * One process that is fetcher, differ and aggregator, and then two. Where one nearly fills the machine, that shows
 * little, so they are also compared as if each had a small machine of its own.
 */
const workers: Benchmark = async (defer) => {
  const bodies = (await simulatedFeed(1_700)).bodies.slice(0, SNAPSHOTS);
  const roles = ['fetcher', 'differ', 'archiver', 'aggregator'] as const;
  const [single, double] = [await startRig(defer, [[...roles]]), await startRig(defer, [[...roles], [...roles]])];
  const compare = (warmUps: number, cores?: number) =>
    medians({ warmUps, runs: 3 }, async () => {
      const [one, two] = [await workOff(defer, single, bodies, cores), await workOff(defer, double, bodies, cores)];
      return { gain: one.ms / two.ms, coresOfOne: one.cores, coresOfTwo: two.cores, redisMs: two.redisMs };
    });
  const [free, held] = [await compare(2), await compare(0, SHARE_OF_CORE)];
  const allowed = Math.min(2, availableParallelism() / free.coresOfOne);
  return [
    { what: `Two workers for each role beside one, on ${FEEDS} feeds of 1,700 trips`, value: free.gain, unit: '×' },
    { what: '  the most that the cores allow', value: allowed, unit: '×' },
    { what: '  cores kept busy with one, by all that runs', value: free.coresOfOne, unit: '' },
    { what: '  cores kept busy with two', value: free.coresOfTwo, unit: '' },
    { what: '  Redis for each snapshot', value: free.redisMs, unit: 'ms' },
    { what: `The same with each worker held to ${SHARE_OF_CORE} of a core`, value: held.gain, unit: '×' },
  ];
};

export default workers;
