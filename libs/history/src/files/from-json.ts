import { randomUUID } from 'node:crypto';
import { appendFile, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import { parquetFiles, sqlText } from '../duckdb.ts';

/** DuckDB's types, by column. */
export type ColumnTypes = Record<string, string>;

/** Rows wait on disk as text, which takes thirty times the room, until there is this much. */
const PART_BYTES = 64 * 2 ** 20;

/**
 * Writes rows to a Parquet file, in flat memory.
 *
 * @param pages rows as JSON objects, each with a line break after it
 */
export async function writeParquet(
  connection: DuckDBConnection,
  { path, scratch, types }: { path: string; scratch: string; types: ColumnTypes },
  pages: AsyncIterable<string>,
): Promise<void> {
  const folder = join(scratch, randomUUID());
  const text = join(folder, 'rows');
  const columns = Object.entries(types).map(([name, type]) => `${sqlText(name)}: ${sqlText(type)}`);
  const read = `read_json(${sqlText(text)}, format = 'newline_delimited', hive_partitioning = false, columns = {${columns}})`;
  const copy = (from: string, to: string) =>
    connection.run(`COPY (FROM ${from}) TO ${sqlText(to)} (FORMAT parquet, COMPRESSION zstd)`);
  const parts: string[] = [];
  async function endPart(): Promise<void> {
    const part = join(folder, `${parts.length}.parquet`);
    await appendFile(text, '');
    await copy(read, part);
    await rm(text);
    parts.push(part);
  }

  await mkdir(folder, { recursive: true, mode: 0o700 });
  try {
    let waiting = 0;
    for await (const page of pages) {
      await appendFile(text, page);
      waiting += page.length;
      if (waiting < PART_BYTES) continue;
      await endPart();
      waiting = 0;
    }
    await endPart();
    await copy(parquetFiles(parts), path);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
