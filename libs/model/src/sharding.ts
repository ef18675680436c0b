import { hashText } from '@linepulse/base';
import type { Change } from './changes.ts';

const BUCKETS_WITHOUT_LINE = 64;

/** Names the group that an entity is aggregated in: its line, else one of a few buckets of keys. */
export function partitionOf({ line, key }: { line: string | null; key: string }): string {
  return line === null ? `#${hashText(key) % BUCKETS_WITHOUT_LINE}` : `=${line}`;
}

export const shardOf = (partition: string, shardCount: number): number => hashText(partition) % shardCount;

/** A vehicle goes with its trip, so that one shard sees a whole journey even when the vehicle is swapped. */
export function partitionOfChange(change: Change): string {
  if (change.entity === 'alert') return partitionOf({ line: null, key: change.value.key });
  if (change.entity === 'trip') return partitionOf(change.value);
  return partitionOf({ line: change.value.line, key: change.value.trip?.key ?? change.value.key });
}

/**
 * Names a record of a shard's state. The partition says where it moves when the shard count changes;
 * null is for a record that is the same in every shard. A feed's id has no spaces.
 */
export const shardRecordKey = (partition: string | null, feed: string, rest = ''): string =>
  `${partition?.length ?? 0} ${partition ?? ''}${feed} ${rest}`;

/** A partition is never empty. */
export function partitionOfRecord(key: string): string | null {
  const start = key.indexOf(' ') + 1;
  return key.slice(start, start + Number(key.slice(0, start))) || null;
}
