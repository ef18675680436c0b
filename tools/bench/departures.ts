import { at, range } from '@linepulse/base';
import { Commit } from '@linepulse/engine';
import { compress, keepLatestBody } from '@linepulse/pipeline';
import { ROLE_NAMES } from '../../apps/cli/src/roles.ts';
import { freePort } from '../testing/services/ports.ts';
import { FeedMessage, simulatedFeed } from './harness/inputs.ts';
import { cpuMsOf, medians } from './harness/measure.ts';
import { FEED, installFeed } from './harness/played-feed.ts';
import type { Benchmark } from './harness/report.ts';
import { startRig } from './harness/rig.ts';

const REPEATS = { warmUps: 1, runs: 3 };
const STOPS_PER_RUN = 100;
const KEEPS_PER_RUN = 5;
const WITH_TRIPS = { count: 1, active: 1, leftOut: 0, digest: 0 };

const departures: Benchmark = async (defer) => {
  const { timetable, bodies } = await simulatedFeed(17_000, 1 + REPEATS.warmUps + REPEATS.runs);
  const rig = await startRig(defer, [ROLE_NAMES.filter((role) => role !== 'api'), ['api']]);
  const [api, port] = [at(rig.hosts, 1), await freePort()];
  const feed = await installFeed(defer, rig, timetable, bodies, { port });
  await feed.play(bodies.splice(0, 1));
  const get = (path: string) => fetch(`http://127.0.0.1:${port}/api/v1/networks/${FEED.network}/${path}`);
  async function apiCpuMsOf(work: () => Promise<unknown>): Promise<number> {
    const before = (await api('usage')).cpuMs;
    await work();
    return (await api('usage')).cpuMs - before;
  }

  const measured = await medians(REPEATS, async (run) => {
    const body = at(bodies, run);
    const { entity } = FeedMessage.decode(body.bytes);
    const named = entity.flatMap(({ tripUpdate }) => tripUpdate?.stopTimeUpdate?.at(-2)?.stopId || []);
    // Those that many trips call at are picked more often, and none has been asked for since the snapshot.
    const stops = range(STOPS_PER_RUN).map((index) => at(named, Math.floor((index * named.length) / STOPS_PER_RUN)));
    let rows = 0;
    const ask = async (stop: unknown) => {
      const response = await get(`departures?stop=${stop}`);
      if (!response.ok) throw new Error(await response.text());
      const { data } = (await response.json()) as { data: { status: string }[] };
      rows += data.filter(({ status }) => status === 'predicted').length;
    };
    await api('setClockOffset', body.time * 1000 - Date.now());
    await ask(stops[0]);
    let firstWaitMs = 0;
    const firstMs = await apiCpuMsOf(async () => {
      await feed.answer({ body: body.bytes });
      const startMs = performance.now();
      await ask(stops[0]);
      firstWaitMs = performance.now() - startMs;
    });
    await feed.drained(FEED.network);
    await ask(stops[0]);
    rows = 0;
    const allMs = await apiCpuMsOf(async () => {
      for (const stop of stops) await ask(stop);
    });
    const feedMs = await apiCpuMsOf(async () => (await get('gtfs-rt/trip-updates.pb')).arrayBuffer());
    const decodeMs = await cpuMsOf(() => FeedMessage.decode(body.bytes));

    const gzipped = await compress(body.bytes);
    const review = { content: { trip: WITH_TRIPS, vehicle: WITH_TRIPS } };
    let sendingMs = 0;
    const { redis } = await feed.cpuOf(async () => {
      sendingMs = await cpuMsOf(async () => {
        for (const time of range(KEEPS_PER_RUN))
          await keepLatestBody(new Commit(), feed.broker.keys('spare'), 'trips', time, review, gzipped).run(
            feed.broker.redis,
          );
      });
    });
    const stopMs = allMs / STOPS_PER_RUN;
    const shares = { stop: stopMs / decodeMs, first: firstMs / decodeMs, feed: feedMs / decodeMs };
    const keeping = (sendingMs + redis) / KEEPS_PER_RUN / decodeMs;
    return { ...shares, keeping, stopMs, firstWaitMs, decodeMs, rows: rows / STOPS_PER_RUN };
  });
  return [
    {
      what: "CPU of a stop's departures beside a bare decode",
      value: 100 * measured.stop,
      unit: '%',
      target: { below: 5 },
    },
    { what: '  in the API, with HTTP', value: measured.stopMs, unit: 'ms' },
    { what: '  predicted departures in an answer', value: measured.rows, unit: '' },
    { what: '  bare FeedMessage.decode', value: measured.decodeMs, unit: 'ms' },
    { what: 'CPU of the first answer after a snapshot, with its index', value: measured.first, unit: '×' },
    { what: '  wait of a request that comes with the snapshot', value: measured.firstWaitMs, unit: 'ms' },
    { what: 'CPU of writing trip-updates.pb, with gzip', value: measured.feed, unit: '×' },
    { what: 'CPU of keeping a body in Redis', value: 100 * measured.keeping, unit: '%', target: { atMost: 3 } },
  ];
};

export default departures;
