import { diffSnapshot, newDifferState } from '@linepulse/diff';
import { openFeed, readSnapshot } from '@linepulse/formats/gtfs-realtime';
import { ENTITY_TYPES, type Outcome } from '@linepulse/model';
import { corpusIsAbsent } from '../testing/corpus.ts';
import { recordedBodies } from './harness/recordings.ts';
import type { Benchmark, Figure } from './harness/report.ts';
import { benchConfig } from './harness/rig.ts';

const RECORDINGS = [
  'auckland/trip-updates',
  'boston/trip-updates',
  'boston/vehicle-positions',
  'new-york-midnight/feed',
  'sydney/trip-updates',
  'sydney/vehicle-positions',
];

/** What becomes of the entities after a recording's first snapshot. */
function sharesOf(recording: string): Figure[] {
  const state = newDifferState();
  const { pipeline } = benchConfig([]);
  const diffs = recordedBodies(recording)
    .map(({ time, bytes }) => diffSnapshot(state, readSnapshot(openFeed(bytes), time, []).snapshot, pipeline))
    .slice(1);
  const outcomes = diffs.flatMap((diff) => ENTITY_TYPES.map((entity) => diff.outcomes[entity]));
  const count = (outcome: Outcome) => outcomes.reduce((sum, counts) => sum + counts[outcome], 0);
  const heartbeats = diffs.flatMap(({ publication }) => publication.changes).filter(({ kind }) => kind === 'heartbeat');
  const percent = (part: number) => (100 * part) / (count('unchanged') + count('event'));
  return [
    { what: `${recording}: suppressed`, value: percent(count('unchanged')), unit: '%' },
    { what: '  unchanged, but due for a heartbeat', value: percent(heartbeats.length), unit: '%' },
  ];
}

const suppression: Benchmark = async () => (corpusIsAbsent ? [] : RECORDINGS.flatMap(sharesOf));

export default suppression;
