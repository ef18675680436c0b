import { FIX_BYTES, type PackedPositions } from '@linepulse/geo';
import { at, isoTime, MINUTE, range } from '@linepulse/model';
import type { Database, Query } from '../database.ts';
import { openPartition } from './partitions.ts';

/** A minute is packed when its feed is this far past its start. A later position gets a row of its own. */
const SETTLE_AFTER_SECONDS = 2 * MINUTE;
const SETTLE_SILENT_AFTER_MS = 10 * MINUTE * 1000;

const SECOND_BITS = range(MINUTE).map((second) => 1n << BigInt(second));

interface Row {
  packed: PackedPositions;
  /** Those of its positions that are new. */
  seconds: bigint;
  fixes: string;
}

const minuteOf = ([, , , , minute]: PackedPositions): number => minute;

const vehicleMinuteKey = (minute: number, feed: string, vehicle: string) =>
  `${minute} ${feed.length} ${feed}${vehicle}`;

// PostgreSQL's text cannot hold this character, and one such id must not block all positions behind it.
const storable = (text: string) => text.replaceAll('\0', '\ufffd');

/** Stores one position for each vehicle and second. Neither order nor repetition changes what is stored. */
export async function storePositions(db: Database, network: string, positions: PackedPositions[], nowMs: number) {
  await db.transaction((query) => openPartition(query, nowMs));
  await db.transaction(async (query) => {
    await query("SELECT pg_advisory_xact_lock(hashtext('linepulse positions'), hashtext($1))", [network]);
    const rows = newRows(positions, await storedSeconds(query, network, positions));
    const texts = (field: 0 | 1 | 2 | 3) => rows.map(({ packed }) => packed[field] && storable(packed[field]));
    await query(
      `INSERT INTO arriving_positions (network, written_at, minute, seconds, feed, vehicle, line, trip_key, fixes)
       SELECT $1, $2, to_timestamp(minute), seconds, feed, vehicle, line, trip_key, decode(fixes, 'base64')
       FROM unnest($3::bigint[], $4::bigint[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[])
         AS given (minute, seconds, feed, vehicle, line, trip_key, fixes)`,
      [
        network,
        new Date(nowMs),
        rows.map(({ packed }) => minuteOf(packed)),
        rows.map(({ seconds }) => seconds),
        ...([0, 1, 2, 3] as const).map(texts),
        rows.map(({ fixes }) => fixes),
      ],
    );
    const latestMinute = positions.reduce((latest, packed) => Math.max(latest, minuteOf(packed)), 0);
    await settle(query, network, latestMinute, nowMs);
  });
}

/** For each vehicle and minute that the positions fall in, the seconds that are stored already. */
async function storedSeconds(
  query: Query,
  network: string,
  positions: PackedPositions[],
): Promise<Map<string, bigint>> {
  const minutes = new Set(positions.map(minuteOf));
  const vehicles = new Set(positions.map(([, vehicle]) => vehicle));
  const rows = await query<{ minute: number; feed: string; vehicle: string; seconds: string }>(
    `SELECT extract(epoch FROM minute)::float8 AS minute, feed, vehicle, bit_or(seconds) AS seconds
     FROM packed_positions WHERE network = $1 AND minute = ANY ($2) AND vehicle = ANY ($3)
     GROUP BY packed_positions.minute, feed, vehicle`,
    [network, [...minutes].map(isoTime), [...vehicles].map(storable)],
  );
  return new Map(rows.map((row) => [vehicleMinuteKey(row.minute, row.feed, row.vehicle), BigInt(row.seconds)]));
}

function newRows(positions: PackedPositions[], stored: Map<string, bigint>): Row[] {
  const rows: Row[] = [];
  for (const packed of positions) {
    const [feed, vehicle, , , minute, given] = packed;
    const key = vehicleMinuteKey(minute, feed, storable(vehicle));
    const known = stored.get(key) ?? 0n;
    const bytes = Buffer.from(given, 'base64');
    let [seconds, length] = [0n, 0];
    for (let offset = 0; offset < bytes.length; offset += FIX_BYTES) {
      const second = at(SECOND_BITS, bytes.readUInt8(offset));
      if ((known | seconds) & second) continue;
      seconds |= second;
      if (length < offset) bytes.copyWithin(length, offset, offset + FIX_BYTES);
      length += FIX_BYTES;
    }
    stored.set(key, known | seconds);
    if (length > 0) rows.push({ packed, seconds, fixes: bytes.toString('base64', 0, length) });
  }
  return rows;
}

/** Joins the rows of each vehicle and minute that is over, and moves them to this hour's partition. */
async function settle(query: Query, network: string, latestMinute: number, nowMs: number): Promise<void> {
  await query(
    `WITH over AS (
       DELETE FROM arriving_positions WHERE network = $1 AND (minute <= $2 OR written_at < $3) RETURNING *
     )
     INSERT INTO settled_positions
     SELECT min(id), minute, $4, bit_or(seconds), $1, feed, vehicle, line, trip_key, string_agg(fixes, '')
     FROM over GROUP BY minute, feed, vehicle, line, trip_key ORDER BY minute`,
    [network, isoTime(latestMinute - SETTLE_AFTER_SECONDS), new Date(nowMs - SETTLE_SILENT_AFTER_MS), new Date(nowMs)],
  );
}
