import { at, groupBy, range } from '@linepulse/base';
import { isoTime, MINUTE } from '@linepulse/model';
import { type Database, type Query, storableText } from '@linepulse/store';
import type { PackedPositions, StoredFixes } from '../core/packing.ts';
import { openPartition } from './partitions.ts';

/** What is stored of one vehicle in one minute: a bit for each second that has a fix, and the rows that hold them. */
type Taken = { seconds: bigint; ids: string[] };

interface NewRow extends Omit<StoredFixes, 'fixes'> {
  minute: number;
  seconds: bigint;
  /** In hex, whose pieces can be joined as they are. */
  fixes: string;
}

const keyOf = (minute: number, feed: string, vehicle: string): string => `${minute} ${feed} ${vehicle}`;

const storable = (packed: PackedPositions) =>
  packed.map((value) => (typeof value === 'string' ? storableText(value) : value)) as PackedPositions;

const JOIN_AND_INSERT = `
  WITH earlier AS (
    DELETE FROM settled_positions WHERE network = $1 AND minute = ANY ($3) AND id = ANY ($4)
    RETURNING id, minute, seconds, feed, vehicle, line, trip_key, fixes, fix_bytes
  ), given AS (
    SELECT NULL::bigint, to_timestamp(minute), seconds, feed, vehicle, line, "tripKey", decode(fixes, 'hex'), "fixBytes"
    FROM json_to_recordset($5) AS given (
      minute bigint, seconds bigint, feed text, vehicle text, line text, "tripKey" text, fixes text, "fixBytes" smallint
    )
  )
  INSERT INTO settled_positions
  SELECT coalesce(min(id), nextval('position_ids')), minute, $2, bit_or(seconds), $1, feed, vehicle, line, trip_key,
    string_agg(fixes, ''), fix_bytes
  FROM (TABLE earlier UNION ALL TABLE given) parts GROUP BY minute, feed, vehicle, line, trip_key, fix_bytes
  HAVING bit_or(seconds) <> 0`;

/**
 * Stores one position for each vehicle and second, in one row for each vehicle, trip and minute. Neither order nor
 * repetition changes what is stored. A row that gains a fix is written anew, so it pays to gather a minute first.
 */
export async function storePositions(db: Database, network: string, given: PackedPositions[], nowMs: number) {
  const isCorrection = (packed: PackedPositions) => packed[7] === true;
  const positions = given.map(storable).sort((a, b) => Number(isCorrection(b)) - Number(isCorrection(a)));
  const minutes = [...new Set(positions.map((packed) => packed[4]))].map(isoTime);
  await db.transaction((query) => openPartition(query, nowMs));
  await db.transaction(async (query) => {
    await query("SELECT pg_advisory_xact_lock(hashtext('linepulse positions'), hashtext($1))", [network]);
    await dropCorrected(query, network, positions.filter(isCorrection));
    const vehicles = [...new Set(positions.map((packed) => packed[1]))];
    const { rows, joinedIds } = newRows(positions, await loadTaken(query, network, minutes, vehicles));
    await query(JOIN_AND_INSERT, [network, new Date(nowMs), minutes, joinedIds, JSON.stringify(rows)]);
  });
}

/** Takes the fixes that are corrected out of their rows. A row that is left empty goes when they are joined. */
async function dropCorrected(query: Query, network: string, corrections: PackedPositions[]): Promise<void> {
  if (corrections.length === 0) return;
  const dropped = corrections.flatMap(([feed, vehicle, , , minute, base64, fixBytes]) => {
    const seconds = Buffer.from(base64, 'base64').filter((_, index) => index % fixBytes === 0);
    return Array.from(seconds, (second) => ({ feed, vehicle, minute, second }));
  });
  await query(
    `UPDATE settled_positions stored SET seconds = seconds & ~mask, fixes = (
       SELECT coalesce(string_agg(substring(fixes FROM at + 1 FOR fix_bytes), '' ORDER BY at), '')
       FROM generate_series(0, length(fixes) - 1, fix_bytes::integer) AS at
       WHERE mask & (1::bigint << get_byte(fixes, at)) = 0
     )
     FROM (
       SELECT feed, vehicle, to_timestamp(minute) AS minute, bit_or(1::bigint << second) AS mask
       FROM json_to_recordset($2) AS fix (feed text, vehicle text, minute bigint, second integer) GROUP BY 1, 2, 3
     ) dropped
     WHERE network = $1 AND stored.minute = ANY ($3) AND seconds & mask <> 0
       AND (stored.minute, stored.feed, stored.vehicle) = (dropped.minute, dropped.feed, dropped.vehicle)`,
    [network, JSON.stringify(dropped), [...new Set(dropped.map(({ minute }) => minute))].map(isoTime)],
  );
}

async function loadTaken(query: Query, network: string, minutes: string[], vehicles: string[]) {
  const rows = await query<{ start: number; feed: string; vehicle: string; seconds: string; ids: string[] }>(
    `SELECT extract(epoch FROM minute)::float8 AS start, feed, vehicle, bit_or(seconds) AS seconds, array_agg(id) AS ids
     FROM settled_positions WHERE network = $1 AND minute = ANY ($2) AND vehicle = ANY ($3) GROUP BY minute, feed, vehicle`,
    [network, minutes, vehicles],
  );
  return new Map<string, Taken>(
    rows.map(({ start, feed, vehicle, seconds, ids }) => [
      keyOf(start, feed, vehicle),
      { seconds: BigInt(seconds), ids },
    ]),
  );
}

const SECOND_BITS = range(MINUTE).map((second) => 1n << BigInt(second));

/** The fixes whose second is not yet taken, and the stored rows of the vehicles and minutes that they add to. */
function newRows(positions: PackedPositions[], stored: Map<string, Taken>) {
  const rows: NewRow[] = [];
  const joinedIds: string[] = [];
  for (const [key, parts] of groupBy(positions, ([feed, vehicle, , , minute]) => keyOf(minute, feed, vehicle))) {
    const taken = stored.get(key) ?? { seconds: 0n, ids: [] };
    const own: NewRow[] = [];
    for (const [feed, vehicle, line, tripKey, minute, base64, fixBytes] of parts) {
      const fixes = Buffer.from(base64, 'base64');
      const before = taken.seconds;
      let length = 0;
      for (let start = 0; start < fixes.length; start += fixBytes) {
        const second = at(SECOND_BITS, fixes.readUInt8(start));
        if (taken.seconds & second) continue;
        taken.seconds |= second;
        if (length < start) fixes.copyWithin(length, start, start + fixBytes);
        length += fixBytes;
      }
      if (length === 0) continue;
      const [seconds, hex] = [taken.seconds ^ before, fixes.toString('hex', 0, length)];
      const row = own.find((one) => one.tripKey === tripKey && one.line === line && one.fixBytes === fixBytes);
      if (row) {
        row.seconds |= seconds;
        row.fixes += hex;
      } else own.push({ minute, seconds, feed, vehicle, line, tripKey, fixes: hex, fixBytes });
    }
    rows.push(...own);
    if (own.length > 0) joinedIds.push(...taken.ids);
  }
  return { rows: rows.map((row) => ({ ...row, seconds: String(row.seconds) })), joinedIds };
}
