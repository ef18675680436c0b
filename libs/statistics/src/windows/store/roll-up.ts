import { hashText } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import type { Database, Query } from '@linepulse/store';
import { type Dimension, histogramOf } from '../core/feed-window.ts';
import type { Histogram } from '../core/histogram.ts';
import { chooseSpans } from '../core/spans.ts';
import { listSpans, SPAN_COLUMNS, type StoredSpan } from './read.ts';
import { type Bucket, type Cell, insertBuckets, packCell, unpackInto } from './write.ts';

// A span with no new window for this long is taken to be over. If one does come, it is rolled up again.
const QUIET_SECONDS = 15 * MINUTE;

type Slice = Omit<Bucket, 'cells'>;

/**
 * Makes one stale roll-up from its parts, hours before days, and says whether there was one. It goes a bucket at a
 * time, so that neither memory nor any transaction grows with the size of the network.
 */
export async function rollUpNext(db: Database, nowMs: number): Promise<boolean> {
  const [whole] = await db.query<StoredSpan & { network: string; revision: number }>(
    `UPDATE window_spans SET revision = revision + 1 WHERE id = (
       SELECT id FROM window_spans WHERE stale AND written_at < $1 ORDER BY seconds, start LIMIT 1
     ) RETURNING ${SPAN_COLUMNS}, network, revision`,
    [new Date(nowMs - QUIET_SECONDS * 1000)],
  );
  if (!whole) return false;
  const unlessOvertaken = (work: (query: Query) => Promise<unknown>) =>
    db.transaction(async (query) => {
      const sql = 'SELECT FROM window_spans WHERE id = $1 AND revision = $2 FOR UPDATE';
      if ((await query(sql, [whole.id, whole.revision])).length > 0) await work(query);
    });

  const range = { network: whole.network, from: whole.start, to: whole.start + whole.seconds };
  const finer = (await listSpans(db, range)).filter(({ feed, tier }) => feed === whole.feed && tier !== 'day');
  const parts = chooseSpans(finer, range.to, () => 0);
  const snapshots = parts.reduce((sum, part) => sum + part.snapshots, 0);
  // Fewer snapshots than before means that some parts have expired, and the old roll-up is the better one.
  if (snapshots >= whole.snapshots) {
    const partIds = parts.map(({ id }) => id);
    await unlessOvertaken(async (query) => {
      await query('UPDATE window_spans SET snapshots = 0 WHERE id = $1', [whole.id]);
      await query('DELETE FROM window_cells WHERE span_id = $1', [whole.id]);
    });
    for (const slice of await slicesOf(db, partIds)) {
      const bucket = await mergeSlice(db, partIds, slice);
      await unlessOvertaken((query) => insertBuckets(query, whole.id, [bucket]));
    }
  }
  const finished = 'UPDATE window_spans SET stale = false, snapshots = greatest(snapshots, $2) WHERE id = $1';
  await unlessOvertaken((query) => query(finished, [whole.id, snapshots]));
  return true;
}

function slicesOf(db: Database, partIds: string[]): Promise<Slice[]> {
  return db.query<{ dimension: Dimension; bucket: number; bucketCount: number }>(
    `SELECT dimension, generate_series(0, max(bucket_count) - 1) AS bucket, max(bucket_count) AS "bucketCount"
     FROM window_cells WHERE span_id = ANY ($1) GROUP BY dimension`,
    [partIds],
  );
}

async function mergeSlice(db: Database, partIds: string[], slice: Slice): Promise<Bucket> {
  const buckets = await db.query<{ cells: Cell[] }>(
    'SELECT cells FROM window_cells WHERE span_id = ANY ($1) AND dimension = $2 AND bucket = $3 % bucket_count',
    [partIds, slice.dimension, slice.bucket],
  );
  const merged = new Map<string, Histogram>();
  for (const [id, pairs] of buckets.flatMap(({ cells }) => cells)) {
    if (hashText(id) % slice.bucketCount === slice.bucket) unpackInto(histogramOf(merged, id), pairs);
  }
  return { ...slice, cells: [...merged].map(([id, histogram]) => packCell(id, histogram)) };
}
