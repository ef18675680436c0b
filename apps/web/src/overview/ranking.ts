import type { DelayWindow } from '@linepulse/api/answers';

const LEAST_SAMPLES = 5;
const LEAST_SHARE_OF_MEDIAN = 0.5;

/** The most delayed first. Those with few samples, outright or beside the rest, are left out: one trip would lead. */
export function rankByDelay<Row extends Pick<DelayWindow, 'count' | 'mean'>>(rows: readonly Row[]) {
  const median = rows.map(({ count }) => count).sort((a, b) => a - b)[Math.floor(rows.length / 2)] ?? 0;
  const leastSamples = Math.max(LEAST_SAMPLES, Math.ceil(median * LEAST_SHARE_OF_MEDIAN));
  return { leastSamples, ranked: rows.filter(({ count }) => count >= leastSamples).sort((a, b) => b.mean - a.mean) };
}
