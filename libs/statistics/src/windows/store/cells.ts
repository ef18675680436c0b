import { at, hashText, range } from '@linepulse/base';
import type { Query } from '@linepulse/store';
import { DIMENSIONS, type Dimension, type FeedWindow } from '../core/feed-window.ts';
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

export function packBuckets({ histograms }: FeedWindow): Bucket[] {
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
