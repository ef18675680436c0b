import { at } from '@linepulse/model';
import { simulatedFeed } from './harness/inputs.ts';
import { medians } from './harness/measure.ts';
import { cpuFigures, installFeed, measureBodies } from './harness/played-feed.ts';
import type { Benchmark } from './harness/report.ts';
import { startRig } from './harness/rig.ts';

/** A run is a minute, so that each closes and stores one window. */
const SNAPSHOTS_PER_RUN = 3;

const national: Benchmark = async (defer) => {
  const { timetable, bodies } = await simulatedFeed(17_000);
  const feed = await installFeed(defer, await startRig(defer), timetable, at(bodies, 0).time);
  const measured = await medians({ warmUps: 2, runs: 5 }, () =>
    measureBodies(feed, bodies.splice(0, SNAPSHOTS_PER_RUN)),
  );
  return cpuFigures(measured);
};

export default national;
