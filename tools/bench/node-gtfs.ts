import { join } from 'node:path';
import { at } from '@linepulse/base';
import { startFeedServer } from '../testing/feed-server.ts';
import { scratchFolder } from './harness/cache.ts';
import { simulatedFeed } from './harness/inputs.ts';
import { medians } from './harness/measure.ts';
import { runNodeGtfs } from './harness/node-gtfs.ts';
import { installFeed, REPEATS, SNAPSHOTS, SNAPSHOTS_PER_RUN } from './harness/played-feed.ts';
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
  await feed.play(bodies.splice(0, 1 + REPEATS.warmUps * SNAPSHOTS_PER_RUN));
  const measured = await medians({ ...REPEATS, warmUps: 0 }, async () => {
    const run = bodies.splice(0, SNAPSHOTS_PER_RUN);
    const oursMs = totalOf(await feed.cpuOf(() => feed.play(run))) / SNAPSHOTS_PER_RUN;
    const url = server.serve('/trips.pb', { body: at(run, 0).bytes });
    const { cpuMs } = await runNodeGtfs('updateGtfsRealtime', sqlitePath, {
      path: timetable,
      realtimeTripUpdates: { url },
    });
    return { gain: cpuMs / oursMs, oursMs, theirsMs: cpuMs };
  });
  return [
    { what: "node-gtfs's CPU for a snapshot beside ours", value: measured.gain, unit: '×', target: { atLeast: 15 } },
    { what: '  all our processes', value: measured.oursMs, unit: 'ms' },
    { what: '  node-gtfs', value: measured.theirsMs, unit: 'ms' },
  ];
};

export default nodeGtfs;
