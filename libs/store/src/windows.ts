import { getOrCreate, hashText } from '@linepulse/model';
import { type Dimension, type FeedWindow, noHistograms } from '@linepulse/windows';
import type { Database } from './database.ts';
import { type Cell, packBuckets, unpackHistogram } from './window-cells.ts';

/**
 * Stores a feed's window, in place of any earlier copy. A copy made from more snapshots stays, so neither a process
 * that wakes up late nor a Redis that lost its state can make a stored window worse.
 */
export async function storeWindow(db: Database, network: string, window: FeedWindow, nowMs: number): Promise<void> {
  const buckets = packBuckets(window);
  const columns = (['dimension', 'bucket', 'bucketCount'] as const).map((name) => buckets.map((row) => row[name]));
  const cells = buckets.map((bucket) => JSON.stringify(bucket.cells));
  await db.transaction(async (query) => {
    const [span] = await query<{ id: string }>(
      `INSERT INTO window_spans AS stored (network, feed, start, seconds, snapshots, written_at)
       VALUES ($1, $2, to_timestamp($3), $4, $5, $6)
       ON CONFLICT (network, start, feed) DO UPDATE
         SET seconds = excluded.seconds, snapshots = excluded.snapshots, written_at = excluded.written_at
         WHERE excluded.snapshots >= stored.snapshots
       RETURNING id`,
      [network, window.feed, window.start, window.seconds, window.snapshots, new Date(nowMs)],
    );
    if (!span) return;
    await query('DELETE FROM window_cells WHERE span_id = $1', [span.id]);
    await query(
      `INSERT INTO window_cells (span_id, dimension, bucket, bucket_count, cells)
       SELECT $1, dimension, bucket, bucket_count, cells::json
       FROM unnest($2::text[], $3::int[], $4::int[], $5::text[]) AS rows (dimension, bucket, bucket_count, cells)`,
      [span.id, ...columns, cells],
    );
  });
}

export interface WindowFilter {
  network: string;
  /** Windows that start at or after `from` and before `to`. */
  from: number;
  to: number;
  dimension?: Dimension;
  id?: string;
}

interface StoredBucket extends Pick<FeedWindow, 'feed' | 'start' | 'seconds' | 'snapshots'> {
  id: string;
  dimension: Dimension | null;
  cells: Cell[] | null;
}

/** A window without the wanted id still comes, as its snapshots count towards its feed's weight. */
export async function loadWindows(db: Database, filter: WindowFilter): Promise<FeedWindow[]> {
  const { network, from, to, dimension, id } = filter;
  const buckets = await db.query<StoredBucket>(
    `SELECT span.id, feed, extract(epoch FROM start)::float8 AS start, seconds, snapshots, dimension, cells
     FROM window_spans span
     LEFT JOIN window_cells ON span_id = span.id
       AND ($4::text IS NULL OR dimension = $4)
       AND ($5::bigint IS NULL OR bucket = $5 % bucket_count)
     WHERE network = $1 AND start >= to_timestamp($2) AND start < to_timestamp($3)`,
    [network, from, to, dimension, id === undefined ? null : hashText(id)],
  );
  const windows = new Map<string, FeedWindow>();
  for (const { id: spanId, dimension, cells, ...span } of buckets) {
    const window = getOrCreate(windows, spanId, () => ({ ...span, partial: false, histograms: noHistograms() }));
    if (!dimension || !cells) continue;
    for (const [cellId, pairs] of cells) {
      if (id === undefined || id === cellId) window.histograms[dimension].set(cellId, unpackHistogram(pairs));
    }
  }
  return [...windows.values()];
}

/** The starts of a network's stored windows in a range, in order. */
export async function storedWindowStarts(db: Database, { network, from, to }: WindowFilter): Promise<number[]> {
  const rows = await db.query<{ start: number }>(
    `SELECT DISTINCT extract(epoch FROM start)::float8 AS start FROM window_spans
     WHERE network = $1 AND start >= to_timestamp($2) AND start < to_timestamp($3) ORDER BY 1`,
    [network, from, to],
  );
  return rows.map(({ start }) => start);
}

export async function latestWindowStart(db: Database, network: string): Promise<number | null> {
  const [latest] = await db.query<{ start: number | null }>(
    'SELECT extract(epoch FROM max(start))::float8 AS start FROM window_spans WHERE network = $1',
    [network],
  );
  return latest?.start ?? null;
}
