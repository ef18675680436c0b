/** Every key of one network. They share a hash tag, so that one script can touch any of them on a cluster. */
export function networkKeys(prefix: string, network: string) {
  const base = `${prefix}:{${network}}`;
  return {
    /** For a key that only one module knows of. */
    named: (name: string) => `${base}:${name}`,
    /** Hash: the shard count, the shards' cursors, and how much work waits at each stage. */
    offsets: `${base}:offsets`,
    /** Stream: one entry per publication, with a batch for each shard. */
    changes: `${base}:changes`,
    /** Hash: the batches of rows that wait for the database, each in a stream under this key. */
    outbox: `${base}:batches`,
    /** Followed by a random id: the large values of stream entries. */
    blobs: `${base}:blob:`,
    /** Hash: what only a feed's source writes. */
    source: (feed: string) => `${base}:feed:${feed}:source`,
    /** String: the last body with trip updates that the feed's source accepted. */
    body: (feed: string) => `${base}:feed:${feed}:body`,
    /** Sorted set: the stretches of time in which the feed's source listened, by their end. */
    listening: (feed: string) => `${base}:feed:${feed}:listening`,
    /** Stream: raw bodies that wait for the network's first timetable. */
    held: (feed: string) => `${base}:feed:${feed}:held`,
    /** Stream: parsed messages that the feed's differ has not read. */
    inbox: (feed: string) => `${base}:feed:${feed}:inbox`,
    /** Hash: a differ's counters. */
    differ: (feed: string) => `${base}:feed:${feed}:differ`,
    differTable: (feed: string, table: string) => `${base}:feed:${feed}:differ:${table}`,
    shardTable: (shard: number, table: string) => `${base}:shard:${shard}:${table}`,
  };
}

export type NetworkKeys = ReturnType<typeof networkKeys>;

export interface FeedRef {
  network: string;
  feed: string;
}

export interface ShardRef {
  network: string;
  shard: number;
}
