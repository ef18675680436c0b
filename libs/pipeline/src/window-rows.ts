import { getOrCreate } from '@linepulse/base';
import {
  chooseSpans,
  type FeedWindow,
  listSpans,
  loadSpans,
  mergeInto,
  noHistograms,
  rowsOf,
  type StoredSpan,
  type WindowFilter,
  type WindowRow,
} from '@linepulse/statistics/windows';
import type { Database } from '@linepulse/store';
import { readPendingWindows } from './read-pending-windows.ts';
import type { Runtime } from './runtime.ts';

/** Gives the start of the row that an instant falls in. Left out, each window is a row. */
type RowOf = (time: number) => number;

/** The rows of a range, in order of start: from the database, and from what is still in Redis. */
export async function* windowRows(runtime: Runtime, filter: WindowFilter, rowOf?: RowOf): AsyncGenerator<WindowRow[]> {
  // Redis comes first: a window leaves it only after the database has it, so none slips between the two reads.
  yield* storedWindowRows(runtime.db, filter, rowOf, await readPendingWindows(runtime, filter));
}

/** Memory holds one batch of spans and the row being merged, whatever the range. */
export async function* storedWindowRows(
  db: Database,
  filter: WindowFilter,
  rowOf: RowOf = (time) => time,
  pending: FeedWindow[] = [],
): AsyncGenerator<WindowRow[]> {
  const windows = pending.map((window) => ({ ...window, tier: 'window' }));
  // Of two copies of a window, the one made from more snapshots comes first, and is the one chosen.
  const spans = [...(await listSpans(db, filter)), ...windows].sort((a, b) => b.snapshots - a.snapshots);
  const feeds = new Map<string, FeedWindow>();
  let start = Number.NaN;
  for await (const window of loaded(db, chooseSpans(spans, filter.to, rowOf), filter)) {
    if (rowOf(window.start) !== start) {
      yield rowsOf(feeds.values());
      feeds.clear();
      start = rowOf(window.start);
    }
    mergeInto(
      getOrCreate(feeds, window.feed, () => ({ ...window, start, snapshots: 0, histograms: noHistograms() })),
      window,
    );
  }
  yield rowsOf(feeds.values());
}

/** How many spans to load at once. One of a country's has 30,000 stations. */
function batchSizeFor({ dimension, id }: WindowFilter): number {
  if (dimension === 'network') return 1_000;
  return id !== undefined ? 200 : dimension === 'line' ? 24 : 4;
}

async function* loaded(
  db: Database,
  spans: (StoredSpan | FeedWindow)[],
  filter: WindowFilter,
): AsyncGenerator<FeedWindow> {
  const batchSize = batchSizeFor(filter);
  for (let first = 0; first < spans.length; first += batchSize) {
    const batch = spans.slice(first, first + batchSize);
    const stored = await loadSpans(
      db,
      batch.filter((span) => 'id' in span),
      filter,
    );
    yield* [...stored, ...batch.filter((span) => 'histograms' in span)].sort((a, b) => a.start - b.start);
  }
}
