/**
 * The differ's core. Every entity of a snapshot gets exactly one outcome, and the changes are enough to rebuild
 * every snapshot's fingerprints.
 */

export type { DeadLetter } from './dead-letters.ts';
export { Diff, type DiffOptions, diffEnd, diffSnapshot, type OutcomeCounts } from './diff.ts';
export type { BodyReading, FeedFormat } from './format.ts';
export { freshSecondsOf } from './freshness.ts';
export { type DifferState, newDifferState, type TableName, type Tracked } from './state.ts';
