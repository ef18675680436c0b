import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { DuckDBConnection } from '@duckdb/node-api';
import { isoDate } from '@linepulse/model';
import { parquetFiles, sqlText, withConnection } from '../duckdb.ts';
import type { HistorySource } from '../history.ts';
import { type JudgedTrip, VISIT_COLUMNS, type VisitRow, visitRowsOf } from '../measuring/visit-rows.ts';
import { workshopOf } from './workshop.ts';

/** The most that DuckDB takes at once. */
const ROWS_PER_CHUNK = 2_048;
/** More than this are not held in memory. */
const ROWS_PER_PART = 100_000;

const COLUMNS = Object.entries(VISIT_COLUMNS).map(([name, [type, read]]) => {
  // Every number comes from JavaScript as a double.
  const stagedType = type === 'VARCHAR' || type === 'BOOLEAN' ? type : ('DOUBLE' as const);
  const typed = type === 'TIMESTAMPTZ' ? `try(to_timestamp("${name}"))` : `try_cast("${name}" AS ${type})`;
  return { read, stagedType, staged: `"${name}" ${stagedType}`, typed: `${typed} AS "${name}"` };
});

async function stage(connection: DuckDBConnection, rows: VisitRow[]): Promise<void> {
  const duckDb = await import('@duckdb/node-api');
  const appender = await connection.createAppender('staged');
  const chunk = duckDb.DuckDBDataChunk.create(
    COLUMNS.map(({ stagedType }) => duckDb[stagedType]),
    rows.length,
  );
  for (const [index, { read }] of COLUMNS.entries())
    chunk.setColumnValues(
      index,
      rows.map((row) => read(row) ?? null),
    );
  appender.appendDataChunk(chunk);
  appender.closeSync();
  // Its memory lies outside the heap, where the collector would be slow to notice it.
  chunk.reset();
  // Live traffic is served by the same thread.
  await setImmediate();
}

async function writeParts(
  connection: DuckDBConnection,
  folder: string,
  date: string,
  lines: AsyncIterable<JudgedTrip[]>,
) {
  const parts: string[] = [];
  const create = () =>
    connection.run(`CREATE OR REPLACE TEMP TABLE staged (${COLUMNS.map(({ staged }) => staged).join()})`);
  const select = `SELECT DATE '${isoDate(date)}' AS service_date, ${COLUMNS.map(({ typed }) => typed).join()} FROM staged`;
  const writePart = async () => {
    const part = join(folder, `${parts.length}.parquet`);
    await connection.run(`COPY (${select}) TO ${sqlText(part)}`);
    parts.push(part);
  };
  await create();
  let [waiting, stagedCount] = [[] as VisitRow[], 0];
  for await (const trips of lines) {
    for (const trip of trips) {
      waiting = waiting.concat(visitRowsOf(trip));
      for (; waiting.length >= ROWS_PER_CHUNK; stagedCount += ROWS_PER_CHUNK) {
        await stage(connection, waiting.splice(0, ROWS_PER_CHUNK));
      }
    }
    if (stagedCount < ROWS_PER_PART) continue;
    await writePart().then(create);
    stagedCount = 0;
  }
  if (waiting.length > 0) await stage(connection, waiting);
  await writePart();
  return parts;
}

/**
 * The bytes of a day's file.
 *
 * @param earlier a file of the same day, and the numbers of its trips that stay. They are read after `lines` has ended.
 */
export async function parquetOf(
  source: HistorySource,
  date: string,
  lines: AsyncIterable<JudgedTrip[]>,
  earlier?: { path: string; keptTrips: number[] },
): Promise<Buffer> {
  const workshop = workshopOf(source);
  const folder = await workshop.scratchPath();
  await mkdir(folder);
  try {
    return await withConnection(await workshop.duckDb(), async (connection) => {
      const added = `FROM ${parquetFiles(await writeParts(connection, folder, date, lines))}`;
      const kept =
        earlier && `FROM ${parquetFiles([earlier.path])} WHERE trip IN (SELECT unnest($1::VARCHAR::INTEGER[]))`;
      const whole = join(folder, 'whole.parquet');
      await connection.run(
        `COPY (${kept ? `${kept} UNION ALL ` : ''}${added}) TO ${sqlText(whole)} (COMPRESSION zstd, COMPRESSION_LEVEL 1)`,
        earlier ? [JSON.stringify(earlier.keptTrips)] : [],
      );
      return readFile(whole);
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
