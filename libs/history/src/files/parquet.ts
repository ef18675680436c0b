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

const TEXT_NAMES = Object.entries(VISIT_COLUMNS).flatMap(([name, [type]]) => (type === 'VARCHAR' ? name : []));

// Nulls and text are slow to hand over one by one. So every value goes as a double: null as NaN, and text as its place
// in a list. Each column has its own list, since DuckDB copies it for every chunk.
const COLUMNS = Object.entries(VISIT_COLUMNS).map(([name, [type, read]]) => {
  const value = `nullif("${name}", 'NaN')`;
  const special = {
    VARCHAR: `$${TEXT_NAMES.indexOf(name) + 1}[${value}::INTEGER]`,
    TIMESTAMPTZ: `make_timestamptz(try_cast(${value} * 1e6 AS BIGINT))`,
  };
  const typed = type === 'VARCHAR' || type === 'TIMESTAMPTZ' ? special[type] : `try_cast(${value} AS ${type})`;
  return { name, read, staged: `"${name}" DOUBLE`, typed: `${typed} AS "${name}"` };
});

const placeIn = (texts: Map<string, number>, text: string) => texts.get(text) ?? texts.set(text, texts.size + 1).size;

/** Rows on their way into a small Parquet file. */
async function openPart(connection: DuckDBConnection, date: string) {
  const { DOUBLE, DuckDBDataChunk, LIST, listValue, VARCHAR } = await import('@duckdb/node-api');
  await connection.run(`CREATE OR REPLACE TEMP TABLE staged (${COLUMNS.map(({ staged }) => staged).join()})`);
  const appender = await connection.createAppender('staged');
  const chunkOf = (rowCount: number) =>
    DuckDBDataChunk.create(
      COLUMNS.map(() => DOUBLE),
      rowCount,
    );
  const fullChunk = chunkOf(ROWS_PER_CHUNK);
  const textsByColumn = new Map(TEXT_NAMES.map((name) => [name, new Map<string, number>()]));
  return {
    rowCount: 0,
    add(rows: VisitRow[]): void {
      const chunk = rows.length === ROWS_PER_CHUNK ? fullChunk : chunkOf(rows.length);
      for (const [index, { name, read }] of COLUMNS.entries()) {
        const [vector, texts] = [chunk.getColumnVector(index), textsByColumn.get(name)];
        for (let row = 0; row < rows.length; row++) {
          const value = read(rows[row] as VisitRow) ?? Number.NaN;
          vector.setItem(row, texts && typeof value === 'string' ? placeIn(texts, value) : Number(value));
        }
        vector.flush();
      }
      appender.appendDataChunk(chunk);
      this.rowCount += rows.length;
    },
    async writeTo(path: string): Promise<string> {
      appender.closeSync();
      const select = `SELECT DATE '${isoDate(date)}' AS service_date, ${COLUMNS.map(({ typed }) => typed).join()} FROM staged`;
      const lists = [...textsByColumn.values()].map((texts) => listValue([...texts.keys()]));
      const types = lists.map(() => LIST(VARCHAR));
      await connection.run(`COPY (${select}) TO ${sqlText(path)}`, lists, types);
      return path;
    },
  };
}

async function writeParts(
  connection: DuckDBConnection,
  folder: string,
  date: string,
  lines: AsyncIterable<JudgedTrip[]>,
) {
  const paths: string[] = [];
  const waiting: VisitRow[] = [];
  let part = await openPart(connection, date);
  const endPart = async () => paths.push(await part.writeTo(join(folder, `${paths.length}.parquet`)));
  for await (const trips of lines) {
    for (const trip of trips) {
      for (const row of visitRowsOf(trip)) waiting.push(row);
      while (waiting.length >= ROWS_PER_CHUNK) {
        part.add(waiting.splice(0, ROWS_PER_CHUNK));
        // Live traffic is served by the same thread.
        await setImmediate();
      }
    }
    if (part.rowCount < ROWS_PER_PART) continue;
    await endPart();
    part = await openPart(connection, date);
  }
  if (waiting.length > 0) part.add(waiting);
  await endPart();
  return paths;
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
        `COPY (${kept ? `${kept} UNION ALL ` : ''}${added}) TO ${sqlText(whole)} (COMPRESSION zstd, COMPRESSION_LEVEL 1, PARQUET_VERSION v2)`,
        earlier ? [JSON.stringify(earlier.keptTrips)] : [],
      );
      return readFile(whole);
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
