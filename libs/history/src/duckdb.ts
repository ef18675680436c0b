import type { DuckDBConnection, DuckDBInstance, DuckDBValue } from '@duckdb/node-api';
import { InputError, messageOf } from '@linepulse/base';

export interface Limits {
  memory: string;
  seconds: number;
  rows: number;
}

export const LIMITS: Limits = { memory: '1GB', seconds: 120, rows: 500_000 };
const MAX_SPILL = '8GB';

/**
 * DuckDB in memory, with its library loaded only now. It fetches no extension.
 *
 * @param spillFolder takes what does not fit in memory, and is made only then
 * @param settings DuckDB's own, over the ones here
 */
export async function openDuckDb(spillFolder: string, settings: Record<string, string> = {}): Promise<DuckDBInstance> {
  const { DuckDBInstance } = await import('@duckdb/node-api');
  return DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    allow_community_extensions: 'false',
    memory_limit: LIMITS.memory,
    temp_directory: spillFolder,
    max_temp_directory_size: MAX_SPILL,
    // It would keep the files' bytes, up to the memory limit, which the system does already.
    enable_external_file_cache: 'false',
    ...settings,
  });
}

export async function withConnection<Result>(
  duckDb: DuckDBInstance,
  work: (connection: DuckDBConnection) => Promise<Result>,
): Promise<Result> {
  const connection = await duckDb.connect();
  try {
    return await work(connection);
  } finally {
    connection.closeSync();
  }
}

export const sqlText = (text: string): string => `'${text.replaceAll("'", "''")}'`;

export const parquetFiles = (paths: readonly string[]): string =>
  `read_parquet([${paths.map(sqlText).join()}], hive_partitioning = false)`;

const tooLarge = (reason: string) =>
  new InputError(
    'question-too-large',
    `The question is too large: ${reason}.`,
    'Ask for fewer days or lines, or split the rows in fewer ways.',
  );

/** Runs a query on DuckDB's own threads, within the limits. Every integer comes as a number. */
export async function readRows<Row>(
  connection: DuckDBConnection,
  { sql, values }: { sql: string; values: DuckDBValue[] },
  limits: Limits,
  signal?: AbortSignal,
): Promise<Row[]> {
  signal?.throwIfAborted();
  const timeout = AbortSignal.timeout(limits.seconds * 1000);
  // An interruption that comes before the query has begun is lost, so it is repeated.
  const watch = setInterval(() => (timeout.aborted || signal?.aborted) && connection.interrupt(), 50);
  try {
    const result = await connection.run(`${sql} LIMIT ${limits.rows + 1}`, values);
    if (result.rowCount > limits.rows) throw tooLarge(`it has more than ${limits.rows.toLocaleString('en')} rows`);
    const names = result.columnNames();
    const rows: Row[] = [];
    for await (const chunk of result) {
      for (const cells of chunk.getRows()) {
        const row: Record<string, unknown> = {};
        for (const [column, cell] of cells.entries())
          row[names[column] ?? ''] = typeof cell === 'bigint' ? Number(cell) : cell;
        rows.push(row as Row);
      }
    }
    return rows;
  } catch (error) {
    signal?.throwIfAborted();
    if (timeout.aborted) throw tooLarge(`it takes more than ${limits.seconds} s`);
    throw /Out of Memory/.test(messageOf(error)) ? tooLarge(`it needs more than ${limits.memory} of memory`) : error;
  } finally {
    clearInterval(watch);
  }
}
