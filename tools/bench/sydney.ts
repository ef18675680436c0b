import { corpusIsAbsent } from '../testing/corpus.ts';
import { medians } from './harness/measure.ts';
import { cpuFigures, installFeed, measureBodies } from './harness/played-feed.ts';
import { recordedBodies } from './harness/recordings.ts';
import type { Benchmark } from './harness/report.ts';
import { startRig } from './harness/rig.ts';

/** A run plays the recording into an empty installation. Its first snapshot, in which all is new, stands apart. */
const sydney: Benchmark = async (defer) => {
  if (corpusIsAbsent) return [];
  const bodies = recordedBodies('sydney/trip-updates');
  const rig = await startRig(defer);
  const measured = await medians({ warmUps: 3, runs: 3 }, async () => {
    const feed = await installFeed(defer, rig, null, bodies);
    const first = await measureBodies(feed, bodies.slice(0, 1));
    const later = await measureBodies(feed, bodies.slice(1), 'flush');
    await feed.stop();
    return { ...later, firstRatio: first.ratio };
  });
  const feed = await installFeed(defer, rig, null, bodies);
  await feed.play(bodies.slice(0, 1));
  const profile = () => feed.profile(() => feed.play(bodies.slice(1)));
  return [
    ...cpuFigures(measured, { profile }),
    { what: 'The very first snapshot', value: measured.firstRatio, unit: '×' },
  ];
};

export default sydney;
