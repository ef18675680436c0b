import type { Database } from '@linepulse/store';
import type { FeedQualityHour } from './core/tally.ts';

/** Of two copies of an hour, the one made from more messages stays. */
export async function storeQuality(
  db: Database,
  network: string,
  hours: FeedQualityHour[],
  nowMs: number,
): Promise<void> {
  await db.query(
    `INSERT INTO feed_quality AS stored
     SELECT DISTINCT ON (start, feed) $1, to_timestamp(start), feed, messages, hour::json, $2::timestamptz
     FROM unnest($3::float8[], $4::text[], $5::int[], $6::text[]) AS rows (start, feed, messages, hour)
     ORDER BY start, feed, messages DESC
     ON CONFLICT (network, start, feed) DO UPDATE
       SET messages = excluded.messages, hour = excluded.hour, written_at = excluded.written_at
       WHERE excluded.messages > stored.messages`,
    [
      network,
      new Date(nowMs),
      ...(['start', 'feed', 'messages'] as const).map((name) => hours.map((hour) => hour[name])),
      hours.map((hour) => JSON.stringify(hour)),
    ],
  );
}

export async function loadQuality(db: Database, filter: { network: string; feed: string; from: number; to: number }) {
  const rows = await db.query<{ hour: FeedQualityHour }>(
    'SELECT hour FROM feed_quality WHERE network = $1 AND feed = $2 AND start >= to_timestamp($3) AND start < to_timestamp($4)',
    [filter.network, filter.feed, filter.from, filter.to],
  );
  return rows.map(({ hour }) => hour);
}

export async function latestQualityStart(db: Database, network: string): Promise<number | null> {
  const sql = 'SELECT extract(epoch FROM max(start))::float8 AS start FROM feed_quality WHERE network = $1';
  return (await db.query<{ start: number | null }>(sql, [network]))[0]?.start ?? null;
}

/** Deletes some of the hours written before a time, and says whether there were any. */
export async function deleteQuality(db: Database, writtenBeforeMs: number, networks: string[]): Promise<boolean> {
  const deleted = await db.query(
    `DELETE FROM feed_quality WHERE (network, start, feed) IN (
       SELECT network, start, feed FROM feed_quality WHERE written_at < $1 AND network = ANY ($2) LIMIT 1000
     ) RETURNING 1`,
    [new Date(writtenBeforeMs), networks],
  );
  return deleted.length > 0;
}
