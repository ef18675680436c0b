import type { LineStretch, Stretch, Watch } from '@linepulse/observing';
import type { Database, Transactions } from '@linepulse/store';

/** Adds to the record of what was watched. Neither order nor repetition changes the result. */
export async function storeWatches(db: Transactions, network: string, watches: Watch[], nowMs: number): Promise<void> {
  const stretches = watches.flatMap(({ feed, date, stretch, isLost = false }) =>
    stretch ? { feed, date, since: stretch[0], until: stretch[1], isLost } : [],
  );
  const lines = watches.flatMap(({ feed, date, lineHashes }) => lineHashes.map((hash) => ({ feed, date, hash })));
  const unmatched = watches.flatMap(({ feed, date, unmatched = [] }) =>
    unmatched.map(([hash, since, until]) => ({ feed, date, hash, since, until })),
  );
  await db.transaction(async (query) => {
    await query("SELECT pg_advisory_xact_lock(hashtext('linepulse visits'), hashtext($1))", [network]);
    await query(
      `INSERT INTO observed_days (network, service_date, revision, written_at)
       SELECT DISTINCT $1::text, unnest($2::date[]), 0, $3::timestamptz ON CONFLICT DO NOTHING`,
      [network, [...stretches, ...unmatched].map(({ date }) => date), new Date(nowMs)],
    );
    await query(
      `INSERT INTO feed_watches AS stored
       SELECT $1, date, feed, range_agg(stretch), coalesce(range_agg(stretch) FILTER (WHERE "isLost"), '{}')
       FROM json_to_recordset($2) AS watch (feed text, date date, since float8, until float8, "isLost" boolean),
         int8range(floor(since)::bigint, floor(until)::bigint) AS stretch
       GROUP BY date, feed
       ON CONFLICT (network, date, feed) DO UPDATE
         SET watched = stored.watched + excluded.watched, lost = stored.lost + excluded.lost`,
      [network, JSON.stringify(stretches)],
    );
    await query(
      `INSERT INTO feed_lines AS stored
       SELECT $1, feed, hash, min(date) FROM json_to_recordset($2) AS line (feed text, date date, hash bigint)
       WHERE NOT EXISTS (
         SELECT FROM feed_lines WHERE network = $1 AND feed = line.feed AND line_hash = hash AND first_date <= date
       ) GROUP BY feed, hash
       ON CONFLICT (network, feed, line_hash) DO UPDATE SET first_date = excluded.first_date`,
      [network, JSON.stringify(lines)],
    );
    if (unmatched.length === 0) return;
    await query(
      `INSERT INTO unmatched_lines AS stored
       SELECT $1, date, feed, hash, range_agg(int8range(floor(since)::bigint, floor(until)::bigint))
       FROM json_to_recordset($2) AS line (feed text, date date, hash bigint, since float8, until float8)
       GROUP BY date, feed, hash
       ON CONFLICT (network, date, feed, line_hash) DO UPDATE SET unmatched = stored.unmatched + excluded.unmatched`,
      [network, JSON.stringify(unmatched)],
    );
  });
}

/** The time of the newest snapshot that the history has. */
export async function latestWatchedTime(db: Database, network: string): Promise<number | null> {
  const sql = 'SELECT max(upper(watched))::float8 AS time FROM feed_watches WHERE network = $1';
  return (await db.query<{ time: number | null }>(sql, [network]))[0]?.time ?? null;
}

export interface FeedRecord {
  feed: string;
  stretches: Stretch[];
  /** Each with the date, as `YYYYMMDD`, on which the feed first told of it. */
  lines: [hash: number, firstDate: string][];
  unmatched: LineStretch[];
}

/** What each feed's snapshots covered from one local date to another, both included. */
export function loadFeedRecords(
  db: Database,
  network: string,
  fromDate: string,
  toDate: string,
): Promise<FeedRecord[]> {
  return db.query(
    `SELECT feed, coalesce(stretches, '[]') AS stretches, coalesce(lines, '[]') AS lines, coalesce((
       SELECT json_agg(json_build_array(line_hash, lower(stretch), upper(stretch)) ORDER BY line_hash, stretch)
       FROM unmatched_lines, unnest(unmatched) AS stretch
       WHERE network = $1 AND feed = watches.feed AND date BETWEEN $2 AND $3
     ), '[]') AS unmatched
     FROM (
       SELECT feed, json_agg(json_build_array(lower(stretch), upper(stretch)) ORDER BY stretch) AS stretches
       FROM feed_watches, unnest(watched - lost) AS stretch WHERE network = $1 AND date BETWEEN $2 AND $3 GROUP BY feed
     ) watches FULL JOIN (
       SELECT feed, json_agg(json_build_array(line_hash, to_char(first_date, 'YYYYMMDD'))) AS lines
       FROM feed_lines WHERE network = $1 GROUP BY feed
     ) carried USING (feed)
     ORDER BY feed`,
    [network, fromDate, toDate],
  );
}
