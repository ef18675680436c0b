import { at, type Batch, partitionOf, partitionOfChange, range, shardOf } from '@linepulse/model';

/** Deals a publication out by line. Every shard gets a batch, even an empty one, as each must count the snapshot. */
export function splitByShard({ changes, departed, passages }: Batch, shardCount: number): Batch[] {
  const batches = range(shardCount).map((): Batch => ({ changes: [], departed: [], passages: [] }));
  const batchOf = (partition: string) => at(batches, shardOf(partition, shardCount));
  for (const change of changes) batchOf(partitionOfChange(change)).changes.push(change);
  for (const trip of departed) batchOf(partitionOf(trip)).departed.push(trip);
  for (const passage of passages) batchOf(partitionOf(passage.trip)).passages.push(passage);
  return batches;
}
