/** How good predictions were: each source's are sampled once a minute, and scored against the visits when a trip is over. */

export { BUCKET_NAMES, COVERED_SLOT, ERROR_EDGES, noCounts, SLOT_COUNT, scoresOf } from './core/benchmark.ts';
export { forPlannedCalls } from './core/coverage.ts';
export { gather } from './core/gather.ts';
export { scoreTrips } from './core/score.ts';
export { newAccuracyState } from './core/state.ts';
export { sweep } from './core/sweep.ts';
export { ACCURACY } from './statistic.ts';
export {
  DETAILS,
  type Detail,
  loadCounts,
  loadCountsVersions,
  loadScoredUntil,
  loadSourceLines,
  loadWatched,
  type SourceLine,
} from './store/read.ts';
