import { floorTo, HOUR, isoTime, toSeconds } from '@linepulse/model';
import type { Database, Query } from '@linepulse/store';

const PREFIX = 'settled_positions_';
const ROWS_PER_DELETE = 20_000;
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
    await dropPartition(query, start);
    return true;
  });
}

async function dropPartition(query: Query, start: number): Promise<void> {
  // Waiting for a long query would hold up every write behind it. The next round tries again.
  await query("SET LOCAL lock_timeout = '3s'");
  await query(`DROP TABLE ${PREFIX}${start}`);
}

// Steps through the index from one network to the next, where DISTINCT would read every row.
const networksIn = (partition: string) => `
  WITH RECURSIVE found AS (
    SELECT min(network) AS network FROM ${partition}
    UNION ALL SELECT (SELECT min(network) FROM ${partition} WHERE network > found.network) FROM found WHERE network IS NOT NULL
  ) SELECT network FROM found WHERE network IS NOT NULL`;

/**
 * Deletes some networks' positions of an hour that had ended by a time, and says whether there were any. An hour that
 * holds no others is dropped whole, which costs far less.
 */
export function expirePositions(db: Database, writtenBeforeMs: number, networks: string[]): Promise<boolean> {
  return db.transaction(async (query) => {
    await query(LOCK);
    for (const start of await partitionStarts(query)) {
      if ((start + HOUR) * 1000 > writtenBeforeMs) break;
      const partition = PREFIX + start;
      const held = await query<{ network: string }>(networksIn(partition));
      const expired = held.map(({ network }) => network).filter((network) => networks.includes(network));
      if (expired.length === held.length) await dropPartition(query, start);
      else if (expired.length === 0) continue;
      else {
        const some = `SELECT ctid FROM ${partition} WHERE network = ANY ($1) LIMIT ${ROWS_PER_DELETE}`;
        await query(`DELETE FROM ${partition} WHERE ctid = ANY (ARRAY(${some}))`, [expired]);
      }
      return true;
    }
    return false;
  });
}
