/**
 * Delay windows from a stream of changes. The rows equal those from publishing every snapshot in full, whatever the
 * poll interval, the heartbeat or the number of shards.
 */

export { DIMENSIONS, type FeedWindow, feedWindowsOf, noHistograms } from './core/feed-window.ts';
export { addSamples, type Histogram, statisticsOf } from './core/histogram.ts';
export { rowsOf, type WindowRow } from './core/rows.ts';
export { newSamplerState, type Run, sample } from './core/sampler.ts';
export { listPendingWindows } from './pending.ts';
export { storedWindowRows, windowRows } from './rows.ts';
export { WINDOWS } from './statistic.ts';
export { latestWindowStart, listSpans, loadWindows } from './store/read.ts';
export { rollUpNext } from './store/roll-up.ts';
export { storeWindow } from './store/write.ts';
