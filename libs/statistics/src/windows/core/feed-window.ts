import { at, getOrCreate } from '@linepulse/base';
import { addSamples, type Histogram } from './histogram.ts';
import type { Run, Samples } from './sampler.ts';
import type { Span } from './spans.ts';

export const DIMENSIONS = ['network', 'line', 'station'] as const;
export type Dimension = (typeof DIMENSIONS)[number];

/** Everything that one feed gave in one span of time. */
export interface FeedWindow {
  feed: string;
  start: number;
  seconds: number;
  snapshots: number;
  /** Whether more snapshots are expected in it. */
  partial: boolean;
  /** By dimension, then id. */
  histograms: Record<Dimension, Map<string, Histogram>>;
}

export const noHistograms = (): FeedWindow['histograms'] => ({
  network: new Map(),
  line: new Map(),
  station: new Map(),
});

export const emptyWindow = ({ feed, start, seconds }: Span): FeedWindow => ({
  feed,
  start,
  seconds,
  snapshots: 0,
  partial: false,
  histograms: noHistograms(),
});

export interface FeedSamples extends Samples {
  feed: string;
  partial: boolean;
}

export const hasPositionDelays = ({ runs }: Samples): boolean => runs.some((run) => run[5] === 'position');

export const tripOf = ([tripKey, line]: Run): string => `${tripKey}\n${line}`;

/**
 * The runs that count in each feed's part of one window. A trip that two feeds give a delay counts in the first, and
 * delays from positions come after all feeds. That is settled window by window, so the answer does not depend on which
 * feed's poll came in sooner.
 *
 * @param feeds in the order of the config
 */
export function countedRuns(feeds: readonly FeedSamples[]): Run[][] {
  const owners = new Map<string, string>();
  const isContested = feeds.length > 1 || feeds.some(hasPositionDelays);
  for (const kind of isContested ? [undefined, 'withdrawn', 'position'] : []) {
    for (const { feed, runs } of feeds) {
      for (const run of runs) if (run[5] === kind) getOrCreate(owners, tripOf(run), () => `${feed} ${kind}`);
    }
  }
  const counts = (feed: string, run: Run) =>
    run[5] !== 'withdrawn' && (!isContested || owners.get(tripOf(run)) === `${feed} ${run[5]}`);

  return feeds.map(({ feed, runs }) => runs.filter((run) => counts(feed, run)));
}

/** Turns the feeds' samples for one window into histograms. */
export function feedWindowsOf(feeds: readonly FeedSamples[]): FeedWindow[] {
  const counted = countedRuns(feeds);
  return feeds.map(({ feed, start, seconds, snapshots, partial }, index) => {
    const histograms = noHistograms();
    for (const [, line, station, delay, count] of at(counted, index)) {
      addSamples(histogramOf(histograms.network, 'all'), delay, count);
      if (line !== null) addSamples(histogramOf(histograms.line, line), delay, count);
      if (station !== null) addSamples(histogramOf(histograms.station, station), delay, count);
    }
    return { feed, start, seconds, snapshots, partial, histograms };
  });
}

/** Adds one window's samples to another of the same feed. */
export function mergeInto(target: FeedWindow, window: FeedWindow): void {
  target.snapshots += window.snapshots;
  target.partial ||= window.partial;
  for (const dimension of DIMENSIONS) {
    for (const [id, histogram] of window.histograms[dimension]) {
      const merged = histogramOf(target.histograms[dimension], id);
      for (const [delay, count] of histogram) addSamples(merged, delay, count);
    }
  }
}

const newHistogram = (): Histogram => new Map();
export const histogramOf = (byId: Map<string, Histogram>, id: string) => getOrCreate(byId, id, newHistogram);
