const BUCKETS_WITHOUT_LINE = 64;

/** FNV-1a. Stored state is placed by it, so it cannot change without a new format version. */
export function hashText(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash ^ (hash >>> 15)) >>> 0;
}

/** Names the group that an entity is aggregated in: its line, else one of a few buckets of keys. */
export function partitionOf({ line, key }: { line: string | null; key: string }): string {
  return line === null ? `#${hashText(key) % BUCKETS_WITHOUT_LINE}` : `=${line}`;
}

export const shardOf = (partition: string, shardCount: number): number => hashText(partition) % shardCount;
