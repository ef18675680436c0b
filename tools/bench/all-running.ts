import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import { cachedFolder } from './harness/cache.ts';
import { type Body, FeedMessage } from './harness/inputs.ts';
import { cpuFigures, installFeed, measureBodies } from './harness/played-feed.ts';
import type { Benchmark } from './harness/report.ts';
import { startRig } from './harness/rig.ts';

const START = Date.parse('2026-03-11T07:00:05Z') / 1000;
const [LISTED_STOPS, STOP_SECONDS] = [20, 2 * MINUTE];
/** After this many polls a trip gives way to another, so that trips end, and are scored, at a steady rate. */
const TRIP_POLLS = 40;
/** Trips are scored 20 minutes after they end, and a run is as long as visits and scores gather. */
const [WARM_UP_POLLS, RUN_POLLS, PROFILED_POLLS] = [31, 15, 5];
const POLLS = WARM_UP_POLLS + RUN_POLLS + PROFILED_POLLS;

/** One vehicle's trip at one poll. It lists the stops ahead, and its delay changes at every other poll. */
function entityAt(vehicle: number, poll: number) {
  const [lap, age] = [Math.floor((poll + vehicle) / TRIP_POLLS), (poll + vehicle) % TRIP_POLLS];
  const [line, tripId] = [vehicle % 850, `trip-${vehicle}-${lap}`];
  const delay = ((vehicle * 37) % 420) - 60 + ((age >> 1) % 3) * 7;
  const leftAt = START + (poll - age) * MINUTE + ((age >> 1) % 3) * 7 - (vehicle % 50);
  const stopTimeUpdate = range(LISTED_STOPS).map((ahead) => {
    const call = (age >> 1) + 1 + ahead;
    const event = { delay, time: leftAt + call * STOP_SECONDS };
    return { stopSequence: call + 1, stopId: `${100_000 + line * 30 + call}`, arrival: event, departure: event };
  });
  return { id: tripId, tripUpdate: { trip: { tripId, routeId: `${line}`, startDate: '20260311' }, stopTimeUpdate } };
}

async function allRunningBodies(trips: number): Promise<Body[]> {
  const timeOf = (poll: number) => START + poll * MINUTE;
  const folder = await cachedFolder(`all-running-${trips}-${POLLS}`, (folder) => {
    for (const poll of range(POLLS)) {
      const header = { gtfsRealtimeVersion: '2.0', timestamp: timeOf(poll) };
      const entity = range(trips).map((vehicle) => entityAt(vehicle, poll));
      writeFileSync(join(folder, `${poll}.pb`), FeedMessage.encode({ header, entity }).finish());
    }
  });
  return range(POLLS).map((poll) => ({ time: timeOf(poll), bytes: readFileSync(join(folder, `${poll}.pb`)) }));
}

/** The harshest of feeds: every trip is under way, every snapshot is sampled, and no timetable numbers the calls. */
const allRunning: Benchmark = async (defer) => {
  const bodies = await allRunningBodies(17_000);
  const feed = await installFeed(defer, await startRig(defer), null, bodies, { hasArchive: false });
  await feed.play(bodies.splice(0, WARM_UP_POLLS));
  const measured = await measureBodies(feed, bodies.splice(0, RUN_POLLS));
  return cpuFigures(measured, { target: { atMost: 2 }, profile: () => feed.profile(() => feed.play(bodies)) });
};

export default allRunning;
