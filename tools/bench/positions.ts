import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at, range } from '@linepulse/base';
import { cachedFolder } from './harness/cache.ts';
import { FeedMessage, POLL_SECONDS, type SimulatedFeed } from './harness/inputs.ts';
import { cpuFigures, installFeed, measureBodies, SNAPSHOTS_PER_WINDOW } from './harness/played-feed.ts';
import type { Benchmark } from './harness/report.ts';
import { startRig } from './harness/rig.ts';
import { cityFor, writeTimetableAround } from './live/traffic.ts';

const VEHICLES = 10_000;
/** The first, in which all is new; then a window to warm up, two that count, and one for a profile. */
const SNAPSHOTS = 1 + 4 * SNAPSHOTS_PER_WINDOW;
const START = Date.parse('2027-03-10T07:00:05Z') / 1000;

/** Snapshots in which every vehicle has a new fix, and the timetable of their trips, with its shapes. */
async function simulatedPositions(): Promise<SimulatedFeed> {
  const times = range(SNAPSHOTS).map((index) => START + index * POLL_SECONDS);
  const folder = await cachedFolder(`positions-${VEHICLES}-vehicles-${SNAPSHOTS}`, (folder) => {
    const city = cityFor(VEHICLES);
    for (const time of times) writeFileSync(join(folder, `${time}.pb`), city.vehiclePositions(time));
    writeTimetableAround(join(folder, 'gtfs'), city, START, at(times, SNAPSHOTS - 1));
  });
  const bodies = times.map((time) => ({ time, bytes: readFileSync(join(folder, `${time}.pb`)) }));
  return { timetable: join(folder, 'gtfs'), bodies };
}

const positions: Benchmark = async (defer) => {
  const { timetable, bodies } = await simulatedPositions();
  const vehicles = FeedMessage.decode(at(bodies, 0).bytes).entity.length;
  const feed = await installFeed(defer, await startRig(defer), timetable, bodies);
  await feed.play(bodies.splice(0, 1 + SNAPSHOTS_PER_WINDOW));
  const measured = await measureBodies(feed, bodies.splice(0, 2 * SNAPSHOTS_PER_WINDOW), 'flush');
  return [
    ...cpuFigures(measured, {
      what: '10,000 vehicle positions with a timetable, beside a bare decode',
      target: { atMost: 3 },
      profile: () => feed.profile(() => feed.play(bodies)),
    }),
    { what: 'Positions in a snapshot', value: vehicles, unit: '' },
  ];
};

export default positions;
