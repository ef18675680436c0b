import { join } from 'node:path';
import { at } from '@linepulse/base';
import { startFeedServer } from '../testing/feed-server.ts';
import { scratchFolder } from './harness/cache.ts';
import { simulatedFeed } from './harness/inputs.ts';
import { medians } from './harness/measure.ts';
import { runNodeGtfs } from './harness/node-gtfs.ts';
import { installFeed, phasesOf, SNAPSHOTS } from './harness/played-feed.ts';
import { totalOf } from './harness/processes.ts';
import type { Benchmark } from './harness/report.ts';
import { startRig } from './harness/rig.ts';

/** The national snapshot beside node-gtfs storing it. */
const nodeGtfs: Benchmark = async (defer) => {
  const { timetable, bodies } = await simulatedFeed(17_000, SNAPSHOTS);
  const server = await startFeedServer();
  defer(server.close);
  const sqlitePath = join(scratchFolder(defer), 'gtfs.db');
  await runNodeGtfs('importGtfs', sqlitePath, { path: timetable });

  const feed = await installFeed(defer, await startRig(defer), timetable, bodies);
  const { warmUp, run, profiled } = phasesOf(bodies);
  await feed.play(warmUp);
  const cpu = await feed.cpuOf(() => feed.play(run));
  const oursMs = totalOf(cpu) / run.length;
  const { theirsMs } = await medians({ warmUps: 0, runs: 3 }, async (index) => {
    const url = server.serve('/trips.pb', { body: at(run, index).bytes });
    const agency = { path: timetable, realtimeTripUpdates: { url } };
    return { theirsMs: (await runNodeGtfs('updateGtfsRealtime', sqlitePath, agency)).cpuMs };
  });
  const profile = () => feed.profile(() => feed.play(profiled));
  return [
    {
      what: "node-gtfs's CPU for a snapshot beside ours",
      value: theirsMs / oursMs,
      unit: '×',
      target: { atLeast: 15 },
      cpu,
      profile,
    },
    { what: '  all our processes', value: oursMs, unit: 'ms' },
    { what: '  node-gtfs', value: theirsMs, unit: 'ms' },
  ];
};

export default nodeGtfs;
