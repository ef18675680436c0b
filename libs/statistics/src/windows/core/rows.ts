import { getOrCreate } from '@linepulse/base';
import { isoTime } from '@linepulse/model';
import { DIMENSIONS, type Dimension, emptyWindow, type FeedWindow, mergeInto } from './feed-window.ts';
import { type FeedHistogram, type Statistics, statisticsOf } from './histogram.ts';

export interface WindowRow extends Statistics {
  start: string;
  dimension: Dimension;
  id: string;
  partial: boolean;
}

/**
 * The rows of a network, ordered by start, dimension and id. Longer spans are merged from histograms.
 *
 * @param spanOf gives the start of the span that a window's start falls in
 */
export function rowsOf(windows: Iterable<FeedWindow>, spanOf = (start: number) => start): WindowRow[] {
  const spans = new Map<number, Map<string, FeedWindow>>();
  for (const window of windows) {
    const feeds = getOrCreate(spans, spanOf(window.start), () => new Map<string, FeedWindow>());
    mergeInto(
      getOrCreate(feeds, window.feed, () => emptyWindow(window)),
      window,
    );
  }
  return [...spans].sort(([a], [b]) => a - b).flatMap(([start, feeds]) => rowsOfSpan(start, [...feeds.values()]));
}

/** @param feeds one window for each feed, with all its samples in the span */
export const rowsOfSpan = (start: number, feeds: FeedWindow[]): WindowRow[] =>
  DIMENSIONS.flatMap((dimension) => rowsOfDimension(start, dimension, feeds));

function rowsOfDimension(start: number, dimension: Dimension, feeds: FeedWindow[]): WindowRow[] {
  const byId = new Map<string, (FeedHistogram & { partial: boolean })[]>();
  // A fixed order of feeds keeps the last digit of a weighted mean the same from run to run.
  for (const { histograms, snapshots, partial } of feeds.sort((a, b) => (a.feed < b.feed ? -1 : 1))) {
    for (const [id, histogram] of histograms[dimension]) {
      getOrCreate(byId, id, () => []).push({ histogram, snapshots, partial });
    }
  }
  const startText = isoTime(start);
  return [...byId]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, parts]) => ({
      start: startText,
      dimension,
      id,
      ...statisticsOf(parts),
      partial: parts.some(({ partial }) => partial),
    }));
}
