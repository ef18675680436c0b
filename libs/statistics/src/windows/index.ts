/**
 * Delay windows from a stream of changes. The rows equal those from publishing every snapshot in full, whatever the
 * poll interval, the heartbeat or the number of shards.
 */

export { DIMENSIONS, type FeedWindow, feedWindowsOf, mergeInto, noHistograms } from './core/feed-window.ts';
export { addSamples, type Histogram, statisticsOf } from './core/histogram.ts';
export { rowsOf, type WindowRow } from './core/rows.ts';
export { heldSamples, newSamplerState, type Run, type SamplerState, type Samples, sample } from './core/sampler.ts';
export { chooseSpans } from './core/spans.ts';
export {
  latestWindowStart,
  listSpans,
  loadSpans,
  loadWindows,
  type StoredSpan,
  type WindowFilter,
} from './store/read.ts';
export { rollUpNext } from './store/roll-up.ts';
export { deleteSpans, storeWindow } from './store/write.ts';
