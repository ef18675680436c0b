import { at, hashText, range } from '@linepulse/model';
import { DIMENSIONS, type Dimension, type FeedWindow, type Histogram } from '@linepulse/windows';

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
    const bucketCount = Math.ceil(histograms[dimension].size / IDS_PER_BUCKET);
    const buckets = range(bucketCount).map((bucket): Bucket => ({ dimension, bucket, bucketCount, cells: [] }));
    for (const [id, histogram] of histograms[dimension]) {
      const pairs: number[] = [];
      for (const [delay, count] of histogram) pairs.push(delay, count);
      at(buckets, hashText(id) % bucketCount).cells.push([id, pairs]);
    }
    return buckets;
  });
}

export function unpackHistogram(pairs: number[]): Histogram {
  const histogram: Histogram = new Map();
  for (let index = 0; index < pairs.length; index += 2) histogram.set(at(pairs, index), at(pairs, index + 1));
  return histogram;
}
