import { at, getOrCreate } from '@linepulse/model';
import { listPendingWindows } from '@linepulse/queues';
import { type Runtime, readWindows } from '@linepulse/runtime';
import { storedWindowStarts, type WindowFilter } from '@linepulse/store';
import { type FeedWindow, mergeInto, noHistograms, rowsOf, type WindowRow } from '@linepulse/windows';

/** How many windows to read at once. One of a country's has 30,000 stations. */
function batchSizeFor({ dimension, id }: WindowFilter): number {
  if (id !== undefined || dimension === 'network') return 288;
  return dimension === 'line' ? 12 : 2;
}

/** The starts of the windows that have data, in order. */
async function windowStarts({ broker, db }: Runtime, filter: WindowFilter): Promise<number[]> {
  const pending = (await listPendingWindows(broker, filter.network)).map(({ start }) => start);
  const inRange = pending.filter((start) => start >= filter.from && start < filter.to);
  return [...new Set([...inRange, ...(await storedWindowStarts(db, filter))])].sort((a, b) => a - b);
}

/** The rows of a range, span by span. Memory holds one batch of windows and the span being merged, whatever the range. */
export async function* windowRows(
  runtime: Runtime,
  filter: WindowFilter,
  spanOf: (start: number) => number,
  signal: AbortSignal,
): AsyncGenerator<WindowRow[]> {
  const starts = await windowStarts(runtime, filter);
  const batchSize = batchSizeFor(filter);
  const feeds = new Map<string, FeedWindow>();
  let span = Number.NaN;
  for (let first = 0; first < starts.length && !signal.aborted; first += batchSize) {
    const batch = { ...filter, from: at(starts, first), to: starts[first + batchSize] ?? filter.to };
    for (const window of (await readWindows(runtime, batch)).sort((a, b) => a.start - b.start)) {
      if (spanOf(window.start) !== span) {
        yield rowsOf(feeds.values());
        feeds.clear();
        span = spanOf(window.start);
      }
      const empty = () => ({ ...window, start: span, snapshots: 0, histograms: noHistograms() });
      mergeInto(getOrCreate(feeds, window.feed, empty), window);
    }
  }
  yield rowsOf(feeds.values());
}
