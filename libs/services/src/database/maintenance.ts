import pg from 'pg';
import type { Layout } from '../data-dir.ts';
import { backUp, newestBackup } from './backup.ts';

const BACKUP_EVERY_MS = 86_400_000;
const TABLES_PER_ROUND = 4;

// Autovacuum's rule, with a ceiling: a vacuum blocks every client, so a large table is done often, in small steps.
const TABLES_DUE = `
  SELECT relid::regclass::text AS name
  FROM pg_stat_all_tables JOIN pg_class ON oid = relid
  WHERE relkind <> 'p' AND (
    greatest(n_dead_tup, n_ins_since_vacuum) > least(1000 + reltuples / 5, 100000) OR age(relfrozenxid) > 200000000
  )
  ORDER BY last_vacuum NULLS FIRST
  LIMIT ${TABLES_PER_ROUND}`;

/**
 * One round of what a server's background processes would do, and the backup when it is due. It goes through the
 * socket like any client, so it takes its turn between other clients' transactions.
 */
export async function maintain(url: string, backedUp: Layout | null, nowMs: number): Promise<void> {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  try {
    for (const { name } of (await client.query(TABLES_DUE)).rows) await client.query(`VACUUM (ANALYZE) ${name}`);
    await client.query('CHECKPOINT');
    if (!backedUp) return;
    const backup = await newestBackup(backedUp);
    // A backup dated in the future was taken under a wrong clock.
    if (!backup || Math.abs(nowMs - backup.takenMs) >= BACKUP_EVERY_MS) await backUp(client, backedUp, nowMs);
  } finally {
    await client.end();
  }
}
