/**
 * Delay windows from a stream of changes. The rows equal those from publishing every snapshot in full, whatever the
 * poll interval, the heartbeat or the number of shards.
 */
export {
  DIMENSIONS,
  type Dimension,
  type FeedSamples,
  type FeedWindow,
  feedWindowsOf,
  mergeInto,
  noHistograms,
} from './feed-window.ts';
export { addSamples, type Histogram, type Statistics, statisticsOf } from './histogram.ts';
export { rowsOf, type WindowRow } from './rows.ts';
export { heldSamples, newSamplerState, type Run, type SamplerState, type Samples, sample } from './sampler.ts';
export { chooseSpans, type Span } from './spans.ts';
