import { at, hashText, range } from '@linepulse/base';
import { floorTo, HOUR, localDay } from '@linepulse/model';
import type { Database, Query } from '@linepulse/store';
import {
  DIMENSIONS,
  type Dimension,
  type FeedSamples,
  type FeedWindow,
  feedWindowsOf,
  hasPositionDelays,
} from '../core/feed-window.ts';
import type { Histogram } from '../core/histogram.ts';

const IDS_PER_BUCKET = 250;

/** An id with its delays and counts in turn. */
export type Cell = [id: string, pairs: number[]];

export interface Bucket {
  dimension: Dimension;
  bucket: number;
  bucketCount: number;
  cells: Cell[];
}

function packBuckets({ histograms }: FeedWindow): Bucket[] {
  return DIMENSIONS.flatMap((dimension) => {
    const { size } = histograms[dimension];
    // Powers of two, so that the buckets of different windows line up when they are rolled up.
    const bucketCount = size === 0 ? 0 : 2 ** Math.ceil(Math.log2(Math.ceil(size / IDS_PER_BUCKET)));
    const buckets = range(bucketCount).map((bucket): Bucket => ({ dimension, bucket, bucketCount, cells: [] }));
    for (const [id, histogram] of histograms[dimension])
      at(buckets, hashText(id) % bucketCount).cells.push(packCell(id, histogram));
    return buckets;
  });
}

export function packCell(id: string, histogram: Histogram): Cell {
  const pairs: number[] = [];
  for (const [delay, count] of histogram) pairs.push(delay, count);
  return [id, pairs];
}

/** Adds a cell's samples to a histogram. */
export function unpackInto(histogram: Histogram, pairs: number[]): Histogram {
  for (let index = 0; index < pairs.length; index += 2) {
    const delay = at(pairs, index);
    histogram.set(delay, (histogram.get(delay) ?? 0) + at(pairs, index + 1));
  }
  return histogram;
}

export async function insertBuckets(query: Query, spanId: string, buckets: Bucket[]): Promise<void> {
  const columns = (['dimension', 'bucket', 'bucketCount'] as const).map((name) => buckets.map((row) => row[name]));
  await query(
    `INSERT INTO window_cells (span_id, dimension, bucket, bucket_count, cells)
     SELECT $1, dimension, bucket, bucket_count, cells::json
     FROM unnest($2::text[], $3::int[], $4::int[], $5::text[]) AS rows (dimension, bucket, bucket_count, cells)`,
    [spanId, ...columns, buckets.map(({ cells }) => JSON.stringify(cells))],
  );
}

export interface WindowDestination {
  network: string;
  /** Says where the days of its daily roll-ups begin. */
  timeZone: string;
  nowMs: number;
  /** How many snapshots the feeds listed before this one had in the window, once they were done with it. */
  snapshotsAhead?: number;
}

/**
 * Stores a feed's window, in place of any earlier copy. A copy made from more snapshots stays, so neither a process
 * that wakes up late nor a Redis that lost its state can make a stored window worse.
 */
export async function storeWindow(db: Database, window: FeedWindow, destination: WindowDestination): Promise<void> {
  const { network, timeZone, nowMs, snapshotsAhead = 0 } = destination;
  const buckets = packBuckets(window);
  const day = localDay(window.start, timeZone);
  const owner = [network, window.feed, new Date(nowMs)];
  await db.transaction(async (query) => {
    const [span] = await query<{ id: string }>(
      `INSERT INTO window_spans AS stored (network, feed, written_at, tier, start, seconds, snapshots, snapshots_ahead, stale)
       VALUES ($1, $2, $3, 'window', to_timestamp($4), $5, $6, $7, false)
       ON CONFLICT (network, start, tier, feed) DO UPDATE
         SET seconds = excluded.seconds, snapshots = excluded.snapshots, snapshots_ahead = excluded.snapshots_ahead,
           written_at = excluded.written_at
         WHERE (excluded.snapshots, excluded.snapshots_ahead) >= (stored.snapshots, stored.snapshots_ahead)
       RETURNING id`,
      [...owner, window.start, window.seconds, window.snapshots, snapshotsAhead],
    );
    if (!span) return;
    await query('DELETE FROM window_cells WHERE span_id = $1', [span.id]);
    await insertBuckets(query, span.id, buckets);
    await query(
      `INSERT INTO window_spans AS stored (network, feed, written_at, tier, start, seconds, snapshots, stale)
       VALUES ($1, $2, $3, 'hour', to_timestamp($4), ${HOUR}, 0, true), ($1, $2, $3, 'day', to_timestamp($5), $6, 0, true)
       ON CONFLICT (network, start, tier, feed) DO UPDATE
         SET stale = true, revision = stored.revision + 1, written_at = excluded.written_at`,
      [...owner, floorTo(window.start, HOUR), day.from, day.to - day.from],
    );
  });
}

/**
 * Stores those of a window's parts that are done, and that a change has reached.
 *
 * @param parts one for each feed, in the order of the config
 */
export async function storeParts<Part extends FeedSamples>(
  db: Database,
  parts: Part[],
  destination: WindowDestination,
  { isDone, isChanged }: Record<'isDone' | 'isChanged', (part: Part) => boolean>,
): Promise<void> {
  for (const [index, window] of feedWindowsOf(parts).entries()) {
    const part = at(parts, index);
    // Any feed can take a trip from delays that come from positions.
    const ahead = hasPositionDelays(part) ? parts.filter((other) => other !== part) : parts.slice(0, index);
    if (!isDone(part) || ![part, ...ahead].some(isChanged)) continue;
    const snapshotsAhead = ahead.reduce((sum, other) => sum + (isDone(other) ? other.snapshots : 0), 0);
    await storeWindow(db, window, { ...destination, snapshotsAhead });
  }
}

/** Deletes some of the spans of a tier written before a time, and says whether there were any. */
export async function deleteSpans(
  db: Database,
  tier: 'window' | 'hour',
  writtenBeforeMs: number,
  networks: string[],
): Promise<boolean> {
  const deleted = await db.query(
    `DELETE FROM window_spans WHERE id IN (
       SELECT id FROM window_spans span
       WHERE tier = $1 AND written_at < $2 AND network = ANY ($3) AND NOT EXISTS (
         -- It has yet to be rolled up.
         SELECT FROM window_spans whole
         WHERE whole.stale AND whole.network = span.network AND whole.feed = span.feed
           AND whole.tier = CASE $1 WHEN 'window' THEN 'hour' ELSE 'day' END
           AND span.start >= whole.start AND span.start < whole.start + whole.seconds * interval '1 second')
       ORDER BY written_at LIMIT 50
     ) RETURNING 1`,
    [tier, new Date(writtenBeforeMs), networks],
  );
  return deleted.length > 0;
}
