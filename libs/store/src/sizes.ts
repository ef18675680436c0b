import type { Database } from './database.ts';

/** The room that a table takes on disk, with its indexes and partitions. Deleting rows frees none of it, but lets it be used again. */
export async function tableBytes(db: Database, table: string): Promise<number> {
  const [row] = await db.query<{ bytes: number }>(
    'SELECT coalesce(sum(pg_total_relation_size(relid)), pg_total_relation_size($1))::float8 AS bytes FROM pg_partition_tree($1)',
    [table],
  );
  return row?.bytes ?? 0;
}
