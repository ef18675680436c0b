import { getOrCreate } from '@linepulse/base';
import { isoTime } from '@linepulse/model';
import { type Database, type Query, storableText } from '@linepulse/store';
import type { PackedPositions } from '../core/packing.ts';
import { openPartition } from './partitions.ts';

/** What is stored of one vehicle in one minute: a bit for each second that has a fix, and the rows that hold them. */
type Taken = { seconds: bigint; ids: string[] };

const keyOf = (minute: number, feed: string, vehicle: string): string => `${minute} ${feed} ${vehicle}`;

const storable = (packed: PackedPositions) =>
  packed.map((value) => (typeof value === 'string' ? storableText(value) : value)) as PackedPositions;

const JOIN_AND_INSERT = `
  WITH earlier AS (
    DELETE FROM settled_positions WHERE network = $1 AND minute = ANY ($3) AND id = ANY ($4)
    RETURNING id, minute, seconds, feed, vehicle, line, trip_key, fixes, fix_bytes
  ), given AS (
    SELECT NULL::bigint, to_timestamp(minute), seconds, feed, vehicle, line, "tripKey", decode(fixes, 'base64'), "fixBytes"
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

/** The fixes whose second is not yet taken, and the stored rows of the vehicles and minutes that they add to. */
function newRows(positions: PackedPositions[], stored: Map<string, Taken>) {
  const gathered = new Map<string, { packed: PackedPositions; taken: Taken; seconds: bigint; fixes: Buffer[] }>();
  for (const packed of positions) {
    const [feed, vehicle, line, tripKey, minute, base64, fixBytes] = packed;
    const row = getOrCreate(gathered, JSON.stringify([minute, feed, vehicle, line, tripKey, fixBytes]), () => {
      const taken = getOrCreate(stored, keyOf(minute, feed, vehicle), () => ({ seconds: 0n, ids: [] }));
      return { packed, taken, seconds: 0n, fixes: [] };
    });
    const fixes = Buffer.from(base64, 'base64');
    for (let start = 0; start < fixes.length; start += fixBytes) {
      const second = 1n << BigInt(fixes.readUInt8(start));
      if (row.taken.seconds & second) continue;
      row.taken.seconds |= second;
      row.seconds |= second;
      row.fixes.push(fixes.subarray(start, start + fixBytes));
    }
  }
  const adding = [...gathered.values()].filter(({ fixes }) => fixes.length > 0);
  const rows = adding.map(({ packed: [feed, vehicle, line, tripKey, minute, , fixBytes], ...added }) => {
    const [seconds, fixes] = [String(added.seconds), Buffer.concat(added.fixes).toString('base64')];
    return { minute, seconds, feed, vehicle, line, tripKey, fixes, fixBytes };
  });
  return { rows, joinedIds: adding.flatMap(({ taken }) => taken.ids) };
}
