import { type Position, packMinute } from '@linepulse/geo';
import { floorTo, getOrCreate, isoTime, MINUTE } from '@linepulse/model';
import type { Database, Query } from '../database.ts';
import { openPartition } from './partitions.ts';

/** A minute is packed when its feed is this far past its start. A later position gets a row of its own. */
const SETTLE_AFTER_SECONDS = 2 * MINUTE;
const SETTLE_SILENT_AFTER_MS = 10 * MINUTE * 1000;

interface Row {
  first: Position;
  minute: number;
  seconds: bigint;
  positions: Position[];
}

const vehicleMinuteKey = (minute: number, feed: string, vehicle: string) =>
  `${minute} ${feed.length} ${feed}${vehicle}`;

// PostgreSQL's text cannot hold this character, and one such id must not block all positions behind it.
const storable = (text: string) => text.replaceAll('\0', '\ufffd');

/** Stores one position for each vehicle and second. Neither order nor repetition changes what is stored. */
export async function storePositions(db: Database, network: string, positions: Position[], nowMs: number) {
  await db.transaction((query) => openPartition(query, nowMs));
  await db.transaction(async (query) => {
    await query("SELECT pg_advisory_xact_lock(hashtext('linepulse positions'), hashtext($1))", [network]);
    const rows = newRows(positions, await storedSeconds(query, network, positions));
    const texts = (field: 'feed' | 'vehicle' | 'line' | 'tripKey') =>
      rows.map(({ first }) => first[field] && storable(first[field]));
    await query(
      `INSERT INTO arriving_positions (network, written_at, minute, seconds, feed, vehicle, line, trip_key, fixes)
       SELECT $1, $2, to_timestamp(minute), seconds, feed, vehicle, line, trip_key, fixes
       FROM unnest($3::bigint[], $4::bigint[], $5::text[], $6::text[], $7::text[], $8::text[], $9::bytea[])
         AS given (minute, seconds, feed, vehicle, line, trip_key, fixes)`,
      [
        network,
        new Date(nowMs),
        rows.map(({ minute }) => minute),
        rows.map(({ seconds }) => seconds),
        ...(['feed', 'vehicle', 'line', 'tripKey'] as const).map(texts),
        rows.map((row) => packMinute(row.positions)),
      ],
    );
    await settle(
      query,
      network,
      positions.reduce((latest, { time }) => Math.max(latest, time), 0),
      nowMs,
    );
  });
}

/** For each vehicle and minute that the positions fall in, the seconds that are stored already. */
async function storedSeconds(query: Query, network: string, positions: Position[]): Promise<Map<string, bigint>> {
  const minutes = new Set(positions.map(({ time }) => floorTo(time, MINUTE)));
  const vehicles = new Set(positions.map(({ vehicle }) => vehicle));
  const rows = await query<{ minute: number; feed: string; vehicle: string; seconds: string }>(
    `SELECT extract(epoch FROM minute)::float8 AS minute, feed, vehicle, bit_or(seconds) AS seconds
     FROM packed_positions WHERE network = $1 AND minute = ANY ($2) AND vehicle = ANY ($3)
     GROUP BY packed_positions.minute, feed, vehicle`,
    [network, [...minutes].map(isoTime), [...vehicles].map(storable)],
  );
  return new Map(rows.map((row) => [vehicleMinuteKey(row.minute, row.feed, row.vehicle), BigInt(row.seconds)]));
}

function newRows(positions: Position[], stored: Map<string, bigint>): Row[] {
  const rows = new Map<string, Row>();
  for (const position of positions) {
    const minute = floorTo(position.time, MINUTE);
    const key = vehicleMinuteKey(minute, position.feed, storable(position.vehicle));
    const [known, second] = [stored.get(key) ?? 0n, 1n << BigInt(position.time - minute)];
    if (known & second) continue;
    stored.set(key, known | second);
    const rowKey = JSON.stringify([key, position.line, position.tripKey]);
    const row = getOrCreate(rows, rowKey, () => ({ first: position, minute, seconds: 0n, positions: [] }));
    row.seconds |= second;
    row.positions.push(position);
  }
  return [...rows.values()];
}

/** Joins the rows of each vehicle and minute that is over, and moves them to this hour's partition. */
async function settle(query: Query, network: string, latestTime: number, nowMs: number): Promise<void> {
  await query(
    `WITH over AS (
       DELETE FROM arriving_positions WHERE network = $1 AND (minute <= $2 OR written_at < $3) RETURNING *
     )
     INSERT INTO settled_positions
     SELECT min(id), minute, $4, bit_or(seconds), $1, feed, vehicle, line, trip_key, string_agg(fixes, '')
     FROM over GROUP BY minute, feed, vehicle, line, trip_key ORDER BY minute`,
    [network, isoTime(latestTime - SETTLE_AFTER_SECONDS), new Date(nowMs - SETTLE_SILENT_AFTER_MS), new Date(nowMs)],
  );
}
