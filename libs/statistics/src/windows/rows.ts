import { getOrCreate } from '@linepulse/base';
import type { Runtime } from '@linepulse/pipeline';
import type { Database } from '@linepulse/store';
import { DIMENSIONS, emptyWindow, type FeedWindow, feedWindowsOf, mergeInto } from './core/feed-window.ts';
import { rowsOfSpan, type WindowRow } from './core/rows.ts';
import { chooseSpans } from './core/spans.ts';
import { listPendingWindows, readSamples } from './pending.ts';
import { withStoredParts } from './store/counted-trips.ts';
import {
  listSpans,
  loadSpans,
  mergePackedInto,
  type PackedSpan,
  type StoredSpan,
  type WindowFilter,
} from './store/read.ts';

/** Gives the start of the row that an instant falls in. Left out, each window is a row. */
type RowOf = (time: number) => number;

/** The rows of a range, in order of start: from the database, and from what is still in Redis. */
export async function* windowRows(runtime: Runtime, filter: WindowFilter, rowOf?: RowOf): AsyncGenerator<WindowRow[]> {
  // Redis comes first: a window leaves it only after the database has it, so none slips between the two reads.
  yield* storedWindowRows(runtime.db, filter, rowOf, await unstoredWindows(runtime, filter));
}

/** The windows in a range that the database does not have as they stand, the open ones included. */
async function unstoredWindows(runtime: Runtime, { network, from, to, dimension, id }: WindowFilter) {
  const listed = (await listPendingWindows(runtime.broker, network)).filter(({ start }) => start >= from && start < to);
  const starts = new Set(listed.filter(({ isStored }) => !isStored).map(({ start }) => start));
  const wanted = listed.filter(({ start }) => starts.has(start));
  const pending = await readSamples(runtime, network, wanted);
  const windows: FeedWindow[] = [];
  for (const start of starts) {
    const parts = pending.filter((window) => window.start === start);
    windows.push(...feedWindowsOf(await withStoredParts(runtime, network, parts)));
  }
  for (const { histograms } of windows) {
    for (const name of DIMENSIONS) {
      const isWanted = (cellId: string) => (dimension ?? name) === name && (id ?? cellId) === cellId;
      histograms[name] = new Map([...histograms[name]].filter(([cellId]) => isWanted(cellId)));
    }
  }
  return windows;
}

/** Memory holds one batch of spans and the row being merged, whatever the range. */
export async function* storedWindowRows(
  db: Database,
  filter: WindowFilter,
  rowOf: RowOf = (time) => time,
  pending: FeedWindow[] = [],
): AsyncGenerator<WindowRow[]> {
  const windows = pending.map((window) => ({ ...window, tier: 'window' }));
  // Of two copies of a window, the one made from more snapshots comes first, and is the one chosen. Of two
  // from as many, the stored one may still have trips that another feed has taken since.
  const spans = [...windows, ...(await listSpans(db, filter))].sort((a, b) => b.snapshots - a.snapshots);
  const feeds = new Map<string, FeedWindow>();
  let start = Number.NaN;
  for await (const window of loaded(db, chooseSpans(spans, filter.to, rowOf), filter)) {
    if (rowOf(window.start) !== start) {
      if (feeds.size > 0) yield rowsOfSpan(start, [...feeds.values()]);
      feeds.clear();
      start = rowOf(window.start);
    }
    const merged = getOrCreate(feeds, window.feed, () => emptyWindow(window));
    if ('buckets' in window) mergePackedInto(merged, window);
    else mergeInto(merged, window);
  }
  if (feeds.size > 0) yield rowsOfSpan(start, [...feeds.values()]);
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
): AsyncGenerator<PackedSpan | FeedWindow> {
  // The first batches are small, so that the first rows come soon.
  for (let size = 1; spans.length > 0; size = Math.min(2 * size, batchSizeFor(filter))) {
    const batch = spans.splice(0, size);
    const stored = await loadSpans(
      db,
      batch.filter((span) => 'id' in span),
      filter,
    );
    yield* [...stored, ...batch.filter((span) => 'histograms' in span)].sort((a, b) => a.start - b.start);
  }
}
