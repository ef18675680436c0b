// The ETA Accuracy Benchmark, and the one list of counts that holds all that is known of some calls.

import { at, range } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';

/** By how long before the actual time a prediction was made. Both limits of the error are included. */
const BUCKETS = [
  { name: '0-3', belowSeconds: 3 * MINUTE, earliest: -30, latest: 90 },
  { name: '3-6', belowSeconds: 6 * MINUTE, earliest: -60, latest: 150 },
  { name: '6-10', belowSeconds: 10 * MINUTE, earliest: -60, latest: 210 },
  { name: '10-15', belowSeconds: 15 * MINUTE, earliest: -90, latest: 270 },
] as const;
export const BUCKET_NAMES = [...BUCKETS.map(({ name }) => name), 'overall'] as const;

/** Where each bin of the errors' histogram begins, but the first. Every limit above lies between two bins. */
export const ERROR_EDGES = [-180, -90, -60, -30, 0, 31, 91, 151, 211, 271, 451];
const BINS = ERROR_EDGES.length + 1;

// Stored counts lie in this order: a histogram for each bucket, the unscored of each and of beyond, and the covered calls.
const UNSCORED = BUCKETS.length * BINS;
export const COVERED_SLOT = UNSCORED + BUCKETS.length + 1;
export const SLOT_COUNT = COVERED_SLOT + 1;

export const noCounts = (): number[] => new Array<number>(SLOT_COUNT).fill(0);

function bucketOf(awaySeconds: number): number {
  let bucket = 0;
  while (awaySeconds >= (BUCKETS[bucket]?.belowSeconds ?? Number.POSITIVE_INFINITY)) bucket++;
  return bucket;
}

function binOf(error: number): number {
  let bin = 0;
  while (error >= (ERROR_EDGES[bin] ?? Number.POSITIVE_INFINITY)) bin++;
  return bin;
}

/** Null for a sample that is in no bucket. */
export function scoredSlot(time: number, predicted: number, actual: number): number | null {
  const bucket = bucketOf(actual - time);
  return actual < time || bucket === BUCKETS.length ? null : bucket * BINS + binOf(actual - predicted);
}

/** With no actual time, a sample can only go by the predicted one. */
export const unscoredSlot = (aheadSeconds: number): number => UNSCORED + bucketOf(aheadSeconds);

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** The figures of each bucket, and then the overall ones. There is no overall share unless every bucket has one. */
export function scoresOf(counts: readonly number[]) {
  const buckets = BUCKETS.map(({ name, earliest, latest }, bucket) => {
    const errors = counts.slice(bucket * BINS, (bucket + 1) * BINS);
    const [samples, early, late] = [errors, errors.slice(0, binOf(earliest)), errors.slice(binOf(latest) + 1)].map(
      sum,
    ) as [number, number, number];
    const accurate = samples - early - late;
    const share = samples === 0 ? null : accurate / samples;
    return { bucket: name, samples, accurate, early, late, share, unscored: at(counts, UNSCORED + bucket), errors };
  });
  const total = (name: 'samples' | 'accurate' | 'early' | 'late') => sum(buckets.map((each) => each[name]));
  const shares = buckets.flatMap(({ share }) => share ?? []);
  const overall = {
    bucket: 'overall' as const,
    samples: total('samples'),
    accurate: total('accurate'),
    early: total('early'),
    late: total('late'),
    share: shares.length < buckets.length ? null : sum(shares) / shares.length,
    unscored: sum(counts.slice(UNSCORED, COVERED_SLOT)),
    errors: range(BINS).map((bin) => sum(buckets.map(({ errors }) => at(errors, bin)))),
  };
  return [...buckets, overall];
}
