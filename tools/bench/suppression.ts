import { diffSnapshot, newDifferState } from '@linepulse/diff';
import { ENTITY_TYPES } from '@linepulse/model';
import { openFeed, readSnapshot } from '@linepulse/realtime';
import { corpusIsAbsent } from '@linepulse/tools/testing/corpus';
import { recordedBodies } from './harness/recordings.ts';
import type { Benchmark } from './harness/report.ts';
import { benchConfig } from './harness/rig.ts';

const RECORDINGS = [
  'auckland/trip-updates',
  'boston/trip-updates',
  'boston/vehicle-positions',
  'new-york-midnight/feed',
  'sydney/trip-updates',
  'sydney/vehicle-positions',
];

/** Of the entities after a recording's first snapshot, those that make no change and no heartbeat. */
function percentSuppressed(recording: string): number {
  const state = newDifferState();
  const { pipeline } = benchConfig([]);
  const outcomes = recordedBodies(recording)
    .map(({ time, bytes }) => diffSnapshot(state, readSnapshot(openFeed(bytes), time, []).snapshot, pipeline))
    .slice(1)
    .flatMap((diff) => ENTITY_TYPES.map((entity) => diff.outcomes[entity]));
  const count = (outcome: 'event' | 'unchanged') => outcomes.reduce((sum, counts) => sum + counts[outcome], 0);
  return (100 * count('unchanged')) / (count('unchanged') + count('event'));
}

const suppression: Benchmark = async () =>
  corpusIsAbsent ? [] : RECORDINGS.map((what) => ({ what, value: percentSuppressed(what), unit: '%' }));

export default suppression;
