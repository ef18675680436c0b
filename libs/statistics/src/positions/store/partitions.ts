import { floorTo, HOUR, isoTime, toSeconds } from '@linepulse/model';
import type { Database, Query } from '@linepulse/store';

const PREFIX = 'settled_positions_';
const LOCK = "SELECT pg_advisory_xact_lock(hashtext('linepulse position partitions'))";

/** Makes sure that rows written now have a partition. */
export async function openPartition(query: Query, nowMs: number): Promise<void> {
  const start = floorTo(toSeconds(nowMs), HOUR);
  const exists = async () => (await partitionStarts(query)).includes(start);
  if (await exists()) return;
  await query(LOCK);
  if (await exists()) return;
  // Unlike CREATE TABLE … PARTITION OF, attaching does not wait for someone's long query to end.
  await query(`CREATE TABLE ${PREFIX}${start} (LIKE settled_positions)`);
  await query(`ALTER TABLE settled_positions ATTACH PARTITION ${PREFIX}${start}
    FOR VALUES FROM ('${isoTime(start)}') TO ('${isoTime(start + HOUR)}')`);
}

/** Oldest first. */
async function partitionStarts(query: Query): Promise<number[]> {
  const rows = await query<{ name: string }>(
    `SELECT relname AS name FROM pg_inherits JOIN pg_class ON oid = inhrelid
     WHERE inhparent = 'settled_positions'::regclass`,
  );
  return rows.map(({ name }) => Number(name.slice(PREFIX.length))).sort((a, b) => a - b);
}

/** Drops the oldest hour of positions, of every network, if it had ended by a time. Says whether it did. */
export function dropOldestPositions(db: Database, writtenBeforeMs: number): Promise<boolean> {
  return db.transaction(async (query) => {
    await query(LOCK);
    const [start] = await partitionStarts(query);
    if (start === undefined || (start + HOUR) * 1000 > writtenBeforeMs) return false;
    // Waiting for a long query would hold up every write behind it. The next round tries again.
    await query("SET LOCAL lock_timeout = '3s'");
    await query(`DROP TABLE ${PREFIX}${start}`);
    return true;
  });
}
