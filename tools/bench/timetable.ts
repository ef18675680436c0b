import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { at } from '@linepulse/base';
import { readTimetableChecks } from '@linepulse/pipeline';
import { createCity } from '@linepulse/simulator';
import { cachedFolder, scratchFolder } from './harness/cache.ts';
import { simulatedFeed } from './harness/inputs.ts';
import { serveManyFeeds } from './harness/many-feeds.ts';
import { runNodeGtfs } from './harness/node-gtfs.ts';
import { totalOf } from './harness/processes.ts';
import type { Benchmark, Defer } from './harness/report.ts';
import { benchConfig, startRig, until } from './harness/rig.ts';

const INTERVAL_SECONDS = 1;

async function timetableOf(millions: number): Promise<string> {
  const folder = await cachedFolder(`timetable-${millions}-million`, (folder) => {
    const city = createCity({ lines: 33 * millions, vehicles: 528 * millions, stopsPerTrip: 20, quietNights: false });
    for (const chunk of city.timetableZipChunks(2027)) appendFileSync(join(folder, 'gtfs.zip'), chunk);
  });
  return join(folder, 'gtfs.zip');
}

/** Imports into the database in a fresh process, while another network is polled every second. */
async function importBesidePolls(defer: Defer, path: string) {
  const { bodies } = await simulatedFeed(200);
  const { config, polledAtMs } = await serveManyFeeds(defer, 1, bodies, INTERVAL_SECONDS);
  const country = benchConfig([{ id: 'country', gtfs: { location: path, headers: {} }, feeds: [] }]);
  const rig = await startRig(defer);
  await rig.setClock(at(bodies, bodies.length - 1).time * 1000);
  const installation = await rig.install({ ...config, networks: [...config.networks, ...country.networks] });

  const cpu = await installation.cpuOf(() =>
    until('the import', async () => {
      await sleep(250);
      const { last } = await readTimetableChecks(installation.broker, 'country');
      if (last?.error) throw new Error(last.error.message);
      return last !== null;
    }),
  );
  const { peakBytes } = await at(rig.hosts, 0)('usage');
  const timesMs = [...polledAtMs().flat(), Date.now()];
  const longestGapMs = Math.max(...timesMs.slice(1).map((ms, index) => ms - at(timesMs, index)));
  await installation.stop();
  return { cpuSeconds: totalOf(cpu) / 1000, megabytes: peakBytes / 2 ** 20, longestGapMs };
}

/** Each import runs once. node-gtfs takes many minutes over ten million stop times, so it is compared at one. */
const timetable: Benchmark = async (defer) => {
  const path = await timetableOf(1);
  const small = await importBesidePolls(defer, path);
  const theirs = await runNodeGtfs('importGtfs', join(scratchFolder(defer), 'gtfs.db'), { path });
  const large = await importBesidePolls(defer, await timetableOf(10));
  const gain = theirs.cpuMs / 1000 / small.cpuSeconds;
  return [
    { what: "A million stop times: node-gtfs's CPU beside ours", value: gain, unit: '×', target: { atLeast: 3 } },
    { what: '  workers, Redis and PostgreSQL', value: small.cpuSeconds, unit: 's' },
    { what: `  node-gtfs, for ${theirs.rows} rows`, value: theirs.cpuMs / 1000, unit: 's' },
    { what: 'Ten million: CPU of workers, Redis and PostgreSQL', value: large.cpuSeconds, unit: 's' },
    { what: '  peak memory, with all roles', value: large.megabytes, unit: 'MB', target: { atMost: 500 } },
    {
      what: '  longest gap between polls a second apart',
      value: large.longestGapMs / 1000,
      unit: 's',
      target: { below: 2 },
    },
  ];
};

export default timetable;
