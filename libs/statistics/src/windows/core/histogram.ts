/** How many samples had each delay, in whole seconds. */
export type Histogram = Map<number, number>;

export function addSamples(histogram: Histogram, delay: number, count: number): void {
  histogram.set(delay, (histogram.get(delay) ?? 0) + count);
}

export interface Statistics {
  count: number;
  mean: number;
  p50: number;
  p90: number;
  min: number;
  max: number;
}

/** One feed's samples over a span, with the number of snapshots that gave them. */
export interface FeedHistogram {
  histogram: Histogram;
  snapshots: number;
}

// Sums of fractions such as 1/15 are inexact, and must still reach a share that they equal.
const ROUNDING_ALLOWANCE = 1e-12;

/** Percentiles are nearest-rank. Each feed weighs one over its snapshots, so polling faster adds no weight. */
export function statisticsOf(feeds: readonly FeedHistogram[]): Statistics {
  const only = feeds.length === 1 ? feeds[0]?.histogram : undefined;
  const weights: Histogram = only ?? new Map();
  let count = 0;
  let totalWeight = 0;
  let weightedSum = 0;
  for (const { histogram, snapshots } of feeds) {
    for (const [delay, samples] of histogram) {
      const weight = only ? samples : samples / snapshots;
      if (!only) addSamples(weights, delay, weight);
      count += samples;
      totalWeight += weight;
      weightedSum += weight * delay;
    }
  }
  const delays = Int32Array.from(weights.keys()).sort();
  const percentile = (share: number): number => {
    let running = 0;
    for (const delay of delays) {
      running += weights.get(delay) ?? 0;
      if (running >= share * totalWeight * (1 - ROUNDING_ALLOWANCE)) return delay;
    }
    throw new Error('A histogram without samples has no percentiles');
  };
  const mean = weightedSum / totalWeight;
  return { count, mean, p50: percentile(0.5), p90: percentile(0.9), min: percentile(0), max: delays.at(-1) ?? 0 };
}
