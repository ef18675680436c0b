import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { at } from '@linepulse/model';
import { readTimetableChecks } from '@linepulse/queues';
import { createCity } from '@linepulse/simulator';
import { cachedFolder, scratchFolder } from './harness/cache.ts';
import { simulatedFeed } from './harness/inputs.ts';
import { serveManyFeeds } from './harness/many-feeds.ts';
import { runNodeGtfs } from './harness/node-gtfs.ts';
import type { Benchmark } from './harness/report.ts';
import { benchConfig, startRig, until } from './harness/rig.ts';

const INTERVAL_SECONDS = 1;

async function largeTimetable(): Promise<string> {
  const folder = await cachedFolder('timetable-10-million', (folder) => {
    const city = createCity({ lines: 330, vehicles: 5280, stopsPerTrip: 20, quietNights: false });
    for (const chunk of city.timetableZipChunks(2027)) appendFileSync(join(folder, 'gtfs.zip'), chunk);
  });
  return join(folder, 'gtfs.zip');
}

/** Each side runs once, as it takes minutes. Meanwhile another network is polled every second. */
const timetable: Benchmark = async (defer) => {
  const path = await largeTimetable();
  const { bodies } = await simulatedFeed(200);
  const { config, server } = await serveManyFeeds(defer, 1, bodies, INTERVAL_SECONDS);
  const country = benchConfig([{ id: 'country', gtfs: { location: path, headers: {} }, feeds: [] }]);
  const rig = await startRig(defer);
  await rig.setClock(at(bodies, bodies.length - 1).time * 1000);
  const installation = await rig.install({ ...config, networks: [...config.networks, ...country.networks] });

  const startMs = performance.now();
  const { workers, redis, postgres } = await installation.cpuOf(() =>
    until('the import', async () => {
      await sleep(250);
      const { last } = await readTimetableChecks(installation.broker, 'country');
      if (last?.error) throw new Error(last.error.message);
      return last !== null;
    }),
  );
  const ours = { cpuMs: workers + redis + postgres, wallMs: performance.now() - startMs };
  const { peakBytes } = await at(rig.hosts, 0)('usage');
  const polledAtMs = [...server.requests().map(({ atMs }) => atMs), Date.now()];
  const longestGapMs = Math.max(...polledAtMs.slice(1).map((ms, index) => ms - at(polledAtMs, index)));
  await installation.stop();

  const theirs = await runNodeGtfs('importGtfs', join(scratchFolder(defer), 'gtfs.db'), { path });
  return [
    { what: 'Stop times', value: theirs.rows, unit: '' },
    { what: "node-gtfs's CPU beside ours", value: theirs.cpuMs / ours.cpuMs, unit: '×', target: { atLeast: 3 } },
    { what: '  workers, Redis and PostgreSQL', value: ours.cpuMs / 1000, unit: 's' },
    { what: '  node-gtfs', value: theirs.cpuMs / 1000, unit: 's' },
    { what: '  the same by the wall clock', value: theirs.wallMs / ours.wallMs, unit: '×' },
    {
      what: 'Peak memory of the process, with all roles',
      value: peakBytes / 2 ** 20,
      unit: 'MB',
      target: { atMost: 500 },
    },
    { what: 'Longest gap between polls a second apart', value: longestGapMs / 1000, unit: 's', target: { below: 2 } },
  ];
};

export default timetable;
