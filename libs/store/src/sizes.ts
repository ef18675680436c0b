import type { Database } from './database.ts';

/** The room that a table takes on disk, with its indexes. Deleting rows frees none of it, but lets it be used again. */
export async function tableBytes(db: Database, table: string): Promise<number> {
  const [row] = await db.query<{ bytes: number }>('SELECT pg_total_relation_size($1)::float8 AS bytes', [table]);
  return row?.bytes ?? 0;
}
