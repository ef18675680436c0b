import { isoTime, MINUTE } from '@linepulse/model';
import { type Database, longList, type Query } from '@linepulse/store';
import type { PackedPositions } from '../core/positions/packing.ts';
import { HALF_MINUTE, type NewRow, newRows, type Seconds, TakenSeconds, type VehicleMinute } from './new-rows.ts';
import { openPartition } from './partitions.ts';

/** A minute is packed when its feed is this far past its start. A later position gets a row of its own. */
const SETTLE_AFTER_SECONDS = 2 * MINUTE;
const SETTLE_SILENT_AFTER_MS = 10 * MINUTE * 1000;

const COLUMNS = [
  'minute',
  'early',
  'late',
  'feed',
  'vehicle',
  'line',
  'tripKey',
  'offset',
  'length',
] satisfies (keyof NewRow)[];

const minuteOf = (packed: PackedPositions): number => packed[4];

// PostgreSQL's text cannot hold this character, and one such id must not block all positions behind it.
const hasNul = (field: unknown): field is string => typeof field === 'string' && field.includes('\0');
const storable = (packed: PackedPositions) =>
  packed.some(hasNul)
    ? (packed.map((field) => (hasNul(field) ? field.replaceAll('\0', '\ufffd') : field)) as PackedPositions)
    : packed;

/** Stores one position for each vehicle and second. Neither order nor repetition changes what is stored. */
export async function storePositions(db: Database, network: string, given: PackedPositions[], nowMs: number) {
  const positions = given.map(storable);
  await db.transaction((query) => openPartition(query, nowMs));
  await db.transaction(async (query) => {
    await query("SELECT pg_advisory_xact_lock(hashtext('linepulse positions'), hashtext($1))", [network]);
    const { rows, fixes } = newRows(positions, await storedSeconds(query, network, positions));
    await query(
      `INSERT INTO arriving_positions (network, written_at, minute, seconds, feed, vehicle, line, trip_key, fixes)
       SELECT $1, $2, to_timestamp(minute), early | (late << ${HALF_MINUTE}), feed, vehicle, line, trip_key,
         substring($3::bytea FROM skipped + 1 FOR length)
       FROM unnest($4::bigint[], $5::bigint[], $6::bigint[], $7::text[], $8::text[], $9::text[], $10::text[], $11::int[], $12::int[])
         AS given (minute, early, late, feed, vehicle, line, trip_key, skipped, length)`,
      [network, new Date(nowMs), fixes, ...COLUMNS.map((column) => longList(rows.map((row) => row[column])))],
    );
    const latestMinute = positions.reduce((latest, packed) => Math.max(latest, minuteOf(packed)), 0);
    await settle(query, network, latestMinute, nowMs);
  });
}

/** For each vehicle and minute that the positions fall in, the seconds that are stored already. */
async function storedSeconds(query: Query, network: string, positions: PackedPositions[]): Promise<TakenSeconds> {
  const minutes = new Set(positions.map(minuteOf));
  const vehicles = new Set(positions.map((packed) => packed[1]));
  const rows = await query<VehicleMinute & Seconds>(
    `SELECT extract(epoch FROM minute)::float8 AS minute, feed, vehicle,
       (bit_or(seconds) & ${2 ** HALF_MINUTE - 1})::int AS early, (bit_or(seconds) >> ${HALF_MINUTE})::int AS late
     FROM packed_positions WHERE network = $1 AND minute = ANY ($2) AND vehicle = ANY ($3)
     GROUP BY packed_positions.minute, feed, vehicle`,
    [network, [...minutes].map(isoTime), longList([...vehicles])],
  );
  const taken = new TakenSeconds();
  for (const row of rows) {
    const seconds = taken.of(row);
    seconds.early = row.early;
    seconds.late = row.late;
  }
  return taken;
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
