import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { DuckDBConnection, DuckDBValueConverter, Json } from '@duckdb/node-api';
import { InputError, messageOf } from '@linepulse/base';
import { openDuckDb, parquetFiles, scratchOf, sqlText, withConnection } from '@linepulse/history';
import { type Copying, copyOfView } from './copies.ts';
import { VIEWS } from './views.ts';

export interface Answer {
  columns: string[];
  pages: AsyncIterable<Json[][]>;
}

const TABLES_ADVICE = `The tables are ${Object.keys(VIEWS).join(', ')}. "DESCRIBE trips" lists the columns of one.`;

/** Gives the connection the views that a query names, and then takes away every file but theirs, for good. */
async function furnish(copying: Copying, sql: string): Promise<void> {
  const { connection } = copying;
  const allowed: string[] = [];
  for (const [name, view] of Object.entries(VIEWS)) {
    if (!new RegExp(`\\b(${name}|tables)\\b`, 'i').test(sql)) continue;
    const { paths, types } = await copyOfView(copying, name, view);
    const nothing = Object.entries(types).map(([column, type]) => `NULL::${type} AS "${column}"`);
    const rows = paths.length > 0 ? `FROM ${parquetFiles(paths)}` : `SELECT ${nothing} WHERE false`;
    await connection.run(`CREATE VIEW ${name} AS ${rows}`);
    allowed.push(...paths);
  }
  await connection.run(`SET TimeZone = 'UTC'; SET allowed_paths = [${allowed.map(sqlText)}]::VARCHAR[];
    SET enable_external_access = false; SET lock_configuration = true`);
}

/** The parser says so before anything is run, as some statements act when they are only prepared. */
async function refuseAllButSelect(connection: DuckDBConnection, sql: string): Promise<void> {
  const [[parsed] = []] = (await connection.runAndReadAll('SELECT json_serialize_sql($1::VARCHAR)', [sql])).getRows();
  const { error_type: fault, error_message: message, statements } = JSON.parse(String(parsed));
  if (fault === 'parser') throw new InputError('bad-sql', `The query cannot be read: ${message}.`);
  if (statements?.length !== 1) throw new InputError('bad-sql', 'Only one SELECT can be run.', TABLES_ADVICE);
}

/** Numbers as numbers, unless they would lose digits, and times as the API writes them. */
async function converter(): Promise<DuckDBValueConverter<Json>> {
  const { DuckDBDecimalValue, DuckDBTimestampTZValue, JsonDuckDBValueConverter } = await import('@duckdb/node-api');
  return (value, type, self) => {
    if (typeof value === 'bigint' && Number.isSafeInteger(Number(value))) return Number(value);
    if (value instanceof DuckDBDecimalValue) return value.toDouble();
    const iso = value instanceof DuckDBTimestampTZValue && new Date(Number(value.micros / 1000n)).toJSON();
    return iso ? iso.replace('.000Z', 'Z') : JsonDuckDBValueConverter(value, type, self);
  };
}

/** Runs a user's query over copies of the views. It can change nothing, and reach no other file and no network. */
export async function answerSql(
  given: Omit<Copying, 'connection'>,
  sql: string,
  take: (answer: Answer) => Promise<void>,
) {
  const { signal, dataDir } = given;
  const duckDb = await openDuckDb(join(scratchOf(dataDir), randomUUID()));
  const explain = (error: unknown): never => {
    signal.throwIfAborted();
    const message = messageOf(error);
    throw new InputError('bad-sql', message, message.startsWith('Catalog') ? TABLES_ADVICE : null);
  };
  await withConnection(duckDb, async (connection) => {
    await refuseAllButSelect(connection, sql);
    await furnish({ ...given, connection }, sql);
    const convert = await converter();
    signal.throwIfAborted();
    const interrupt = () => connection.interrupt();
    signal.addEventListener('abort', interrupt);
    // Whole, as a stream of rows would end without a word at an error half-way.
    const result = await connection
      .run(sql)
      .catch(explain)
      .finally(() => signal.removeEventListener('abort', interrupt));
    async function* pages() {
      for await (const chunk of result) {
        signal.throwIfAborted();
        yield chunk.convertRows(convert);
      }
    }
    await take({ columns: result.deduplicatedColumnNames(), pages: pages() });
  }).finally(() => duckDb.closeSync());
}
