import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { type History, openDuckDb, scratchOf, withConnection, writeParquet } from '@linepulse/history';

/** Any other column is text. */
const COLUMNS_BY_TYPE = {
  DATE: 'service_date',
  TIMESTAMPTZ: `start time schedule_arrival_time schedule_departure_time actual_arrival_time actual_departure_time
    door_open door_close schedule_trip_start schedule_trip_end actual_trip_start actual_trip_end`,
  BIGINT: `count p50 p90 min max delay occupancyPercent trip_stop_sequence scheduled_stop_sequence dwell distance boarding_1
    alighting_1 boarding_2 alighting_2 departure_load bike_load number_of_transactions direction_id`,
  DOUBLE: 'mean lat lon speed bearing ramp_deployed_time kneel_deployed_time lift_deployed_time revenue',
  BOOLEAN: 'timepoint ramp_failure bike_rack_deployed',
};

const typeOf = (column: string): string =>
  Object.entries(COLUMNS_BY_TYPE).find(([, names]) => names.split(/\s+/).includes(column))?.[0] ?? 'VARCHAR';

/** Parquet's text is UTF-8, which has no half of a surrogate pair. */
const wellFormed = (_key: string, value: unknown) =>
  typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\ufffd') : value;

async function* jsonOf(pages: AsyncIterable<readonly object[]>): AsyncIterable<string> {
  for await (const rows of pages) yield rows.map((row) => `${JSON.stringify(row, wellFormed)}\n`).join('');
}

export async function exportParquet(
  { source }: History,
  path: string,
  columns: string[],
  pages: AsyncIterable<readonly object[]>,
): Promise<void> {
  const scratch = scratchOf(source.dataDir);
  const duckDb = await openDuckDb(join(scratch, randomUUID()));
  const types = Object.fromEntries(columns.map((column) => [column, typeOf(column)]));
  await withConnection(duckDb, (connection) =>
    writeParquet(connection, { path, scratch, types }, jsonOf(pages)),
  ).finally(() => duckDb.closeSync());
}
