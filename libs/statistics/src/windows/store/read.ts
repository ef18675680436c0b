import { groupBy, hashText } from '@linepulse/base';
import type { Database } from '@linepulse/store';
import { type Dimension, emptyWindow, type FeedWindow, histogramOf } from '../core/feed-window.ts';
import type { Span } from '../core/spans.ts';
import { type Bucket, type Cell, unpackInto } from './write.ts';

export interface WindowFilter {
  network: string;
  /** Spans that start at or after `from` and before `to`. */
  from: number;
  to: number;
  dimension?: Dimension;
  id?: string;
}

export interface StoredSpan extends Span {
  id: string;
  tier: 'window' | 'hour' | 'day';
  snapshots: number;
}

export const SPAN_COLUMNS = 'id, feed, tier, extract(epoch FROM start)::float8 AS start, seconds, snapshots';

/** The windows in a range, and the roll-ups that are up to date, in order of start. */
export function listSpans(db: Database, { network, from, to }: WindowFilter): Promise<StoredSpan[]> {
  return db.query(
    `SELECT ${SPAN_COLUMNS} FROM window_spans span
     WHERE network = $1 AND span.start >= to_timestamp($2) AND span.start < to_timestamp($3) AND NOT stale
     ORDER BY span.start`,
    [network, from, to],
  );
}

/** A span with its cells as they are stored. */
export interface PackedSpan extends StoredSpan {
  buckets: Pick<Bucket, 'dimension' | 'cells'>[];
}

/** A span without the wanted id still comes, as its snapshots count towards its feed's weight. */
export async function loadSpans(
  db: Database,
  spans: readonly StoredSpan[],
  { dimension, id }: Pick<WindowFilter, 'dimension' | 'id'>,
): Promise<PackedSpan[]> {
  const buckets = await db.query<{ spanId: string; dimension: Dimension; cells: Cell[] }>(
    `SELECT span_id AS "spanId", dimension, cells FROM window_cells
     WHERE span_id = ANY ($1) AND ($2::text IS NULL OR dimension = $2) AND ($3::bigint IS NULL OR bucket = $3 % bucket_count)`,
    [spans.map((span) => span.id), dimension, id === undefined ? null : hashText(id)],
  );
  if (id !== undefined) for (const bucket of buckets) bucket.cells = bucket.cells.filter(([cellId]) => cellId === id);
  const bySpan = groupBy(buckets, ({ spanId }) => spanId);
  return spans.map((span) => ({ ...span, buckets: bySpan.get(span.id) ?? [] }));
}

/** Adds a span's samples to a window. Histograms of the span's own would cost more than all the rest, as garbage. */
export function mergePackedInto(target: FeedWindow, { snapshots, buckets }: PackedSpan): FeedWindow {
  target.snapshots += snapshots;
  for (const { dimension, cells } of buckets)
    for (const [id, pairs] of cells) unpackInto(histogramOf(target.histograms[dimension], id), pairs);
  return target;
}

/** The stored windows of a short range, without roll-ups. */
export async function loadWindows(db: Database, filter: WindowFilter): Promise<FeedWindow[]> {
  const windows = (await listSpans(db, filter)).filter(({ tier }) => tier === 'window');
  return (await loadSpans(db, windows, filter)).map((span) => mergePackedInto(emptyWindow(span), span));
}

export async function latestWindowStart(db: Database, network: string): Promise<number | null> {
  const [latest] = await db.query<{ start: number | null }>(
    'SELECT extract(epoch FROM max(start))::float8 AS start FROM window_spans WHERE network = $1 AND NOT stale',
    [network],
  );
  return latest?.start ?? null;
}
