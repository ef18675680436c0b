import { at, getOrCreate } from '@linepulse/base';
import type { Database } from '@linepulse/store';
import { unpackVisitNews } from '../core/batch.ts';
import { storeWatches } from './coverage.ts';
import { storeSightings } from './write.ts';

// A merge reads and rewrites a trip's whole row, and a trip makes a visit every minute. So news is stored as it comes,
// and merged when some minutes of it have gathered, or when someone is about to read.

/** In sightings and watches. It bounds the memory of a merge, and the wait of a reader. */
const MAX_SIZE = 50_000;

export interface PackedNews {
  /** From `packVisitNews`. */
  encoded: Buffer;
  rows: number;
}

/** The same news may be stored twice, as merging it again changes nothing. */
export async function storeVisitNews(db: Database, network: string, news: PackedNews[], nowMs: number): Promise<void> {
  // Merged first, so that a merge that keeps failing leaves the news in Redis, where the backlog is bounded.
  const sql = 'SELECT coalesce(sum(size), 0)::int AS size FROM arriving_visits WHERE network = $1';
  if (at(await db.query<{ size: number }>(sql, [network]), 0).size >= MAX_SIZE) await mergeVisitNews(db, network);
  await db.query(
    `INSERT INTO arriving_visits (network, written_at, size, news)
     SELECT $1, $2, size, substring($4::bytea FROM (sum(bytes) OVER (ORDER BY place) - bytes + 1)::int FOR bytes)
     FROM unnest($3::int[], $5::int[]) WITH ORDINALITY AS given (size, bytes, place)`,
    // One buffer travels as it is, where a list of them would be spelt in hexadecimal.
    [
      network,
      new Date(nowMs),
      news.map(({ rows }) => rows),
      Buffer.concat(news.map(({ encoded }) => encoded)),
      news.map(({ encoded }) => encoded.length),
    ],
  );
}

const lastMerges = new WeakMap<Database, Map<string, Promise<void>>>();

/** Brings a network's trips up to date with all that has arrived. Those who ask at once take turns, and share the work. */
export function mergeVisitNews(db: Database, network: string): Promise<void> {
  const merges = lastMerges.get(db) ?? new Map<string, Promise<void>>();
  const merge = async () => {
    for (let isFull = true; isFull; ) isFull = await mergeOldest(db, network);
  };
  const merging = getOrCreate(merges, network, () => Promise.resolve()).then(merge, merge);
  lastMerges.set(db, merges.set(network, merging));
  return merging;
}

/** Says whether it left some for want of room. */
async function mergeOldest(db: Database, network: string): Promise<boolean> {
  const rows = await db.query<{ id: string; writtenAt: Date; news: Buffer; sizeSoFar: number }>(
    `SELECT id, written_at AS "writtenAt", news, size_so_far::int AS "sizeSoFar"
     FROM (SELECT *, sum(size) OVER (ORDER BY id) AS size_so_far FROM arriving_visits WHERE network = $1) waiting
     WHERE size_so_far - size < $2 ORDER BY id`,
    [network, MAX_SIZE],
  );
  const last = rows.at(-1);
  if (!last) return false;
  const news = rows.map((row) => unpackVisitNews(row.news));
  const sightings = news.flatMap((each) => each.sightings);
  const watches = news.flatMap((each) => each.watches);
  await storeSightings(db, network, sightings, last.writtenAt.getTime());
  await storeWatches(db, network, watches, last.writtenAt.getTime());
  await db.query('DELETE FROM arriving_visits WHERE network = $1 AND id = ANY ($2)', [
    network,
    rows.map(({ id }) => id),
  ]);
  return last.sizeSoFar >= MAX_SIZE;
}

/** Merges the news of one network in which some has waited since before a time, and says whether there was one. */
export async function mergeStaleVisitNews(db: Database, writtenBeforeMs: number): Promise<boolean> {
  // Any one, so that a network that fails does not always hold up the others.
  const sql = 'SELECT network FROM arriving_visits WHERE written_at < $1 GROUP BY network ORDER BY random() LIMIT 1';
  const [stale] = await db.query<{ network: string }>(sql, [new Date(writtenBeforeMs)]);
  if (stale) await mergeVisitNews(db, stale.network);
  return stale !== undefined;
}
