import { availableParallelism } from 'node:os';
import { at } from '@linepulse/model';
import { type Body, simulatedFeed } from './harness/inputs.ts';
import { serveManyFeeds } from './harness/many-feeds.ts';
import { medians } from './harness/measure.ts';
import type { Benchmark, Defer } from './harness/report.ts';
import { type Rig, startRig, until } from './harness/rig.ts';

const FEEDS = 24;
const SNAPSHOTS = 16;
/** Faster than the workers can follow, so that they set the pace. */
const INTERVAL_SECONDS = 0.25;

async function workOff(defer: Defer, rig: Rig, bodies: Body[]) {
  const { config, networks, accepted } = await serveManyFeeds(defer, FEEDS, bodies, INTERVAL_SECONDS);
  await rig.setClock(at(bodies, bodies.length - 1).time * 1000);
  const installation = await rig.install(config);
  const startMs = performance.now();
  const { workers, redis, postgres } = await installation.cpuOf(async () => {
    await until('the polls', async () => Math.min(...(await accepted(installation.broker))) === bodies.length);
    await Promise.all(networks.map(installation.drained));
  });
  const ms = performance.now() - startMs;
  await installation.stop();
  return { ms, cores: (workers + redis + postgres) / ms, redisMs: redis / (FEEDS * bodies.length) };
}

/** One process that is fetcher, differ and aggregator, and then two. More processes than cores would prove nothing. */
const workers: Benchmark = async (defer) => {
  const bodies = (await simulatedFeed(1_700)).bodies.slice(0, SNAPSHOTS);
  const roles = ['fetcher', 'differ', 'archiver', 'aggregator'] as const;
  const [single, double] = [await startRig(defer, [[...roles]]), await startRig(defer, [[...roles], [...roles]])];
  const measured = await medians({ warmUps: 1, runs: 3 }, async () => {
    const [one, two] = [await workOff(defer, single, bodies), await workOff(defer, double, bodies)];
    return { gain: one.ms / two.ms, coresOfOne: one.cores, coresOfTwo: two.cores, redisMs: two.redisMs };
  });
  const allowed = Math.min(2, availableParallelism() / measured.coresOfOne);
  return [
    { what: `Two workers for each role beside one, on ${FEEDS} feeds of 1,700 trips`, value: measured.gain, unit: '×' },
    { what: '  the most that the cores allow', value: allowed, unit: '×' },
    { what: '  cores kept busy by one, with Redis and PostgreSQL', value: measured.coresOfOne, unit: '' },
    { what: '  cores kept busy by two', value: measured.coresOfTwo, unit: '' },
    { what: '  Redis for each snapshot', value: measured.redisMs, unit: 'ms' },
  ];
};

export default workers;
