import { join } from 'node:path';
import { at } from '@linepulse/model';
import { startFeedServer } from '@linepulse/tools/testing/feed-server';
import { scratchFolder } from './harness/cache.ts';
import { simulatedFeed } from './harness/inputs.ts';
import { medians } from './harness/measure.ts';
import { runNodeGtfs } from './harness/node-gtfs.ts';
import { installFeed, MINUTE_WINDOWS, SNAPSHOTS_PER_RUN } from './harness/played-feed.ts';
import type { Benchmark } from './harness/report.ts';
import { startRig } from './harness/rig.ts';

/** The national snapshot with everything counted, PostgreSQL and the archive too, beside node-gtfs storing it. */
const database: Benchmark = async (defer) => {
  const { timetable, bodies } = await simulatedFeed(17_000);
  const server = await startFeedServer();
  defer(server.close);
  const sqlitePath = join(scratchFolder(defer), 'gtfs.db');
  await runNodeGtfs('importGtfs', sqlitePath, { path: timetable });

  const feed = await installFeed(defer, await startRig(defer), timetable, bodies, MINUTE_WINDOWS);
  await feed.play(bodies.splice(0, 2 * SNAPSHOTS_PER_RUN));
  const measured = await medians({ warmUps: 0, runs: 3 }, async () => {
    const minute = bodies.splice(0, SNAPSHOTS_PER_RUN);
    const { workers, redis, postgres } = await feed.cpuOf(() => feed.play(minute));
    const oursMs = (workers + redis + postgres) / SNAPSHOTS_PER_RUN;
    const url = server.serve('/trips.pb', { body: at(minute, 0).bytes });
    const { cpuMs } = await runNodeGtfs('updateGtfsRealtime', sqlitePath, {
      path: timetable,
      realtimeTripUpdates: { url },
    });
    return { gain: cpuMs / oursMs, oursMs, theirsMs: cpuMs };
  });
  return [
    { what: "node-gtfs's CPU for a snapshot beside ours", value: measured.gain, unit: '×', target: { atLeast: 5 } },
    { what: '  workers, Redis and PostgreSQL', value: measured.oursMs, unit: 'ms' },
    { what: '  node-gtfs', value: measured.theirsMs, unit: 'ms' },
  ];
};

export default database;
