import type { ColumnTypes } from '@linepulse/history';
import type { Database } from '@linepulse/store';

/** How one of the database's views is cut into parts that are copied apart, and those into short queries. */
export interface View {
  /** Gives each part's `network` and `name`, and a `version` that differs once its rows do. */
  parts: string;
  /** Gives the `first` and `last` of each page in a part, which is `$1` and `$2`. */
  pages: string;
  /** The rows of a page, which is `$3` to `$4`, or else `$2` to `$3`. */
  page: { where: string; namesPart: boolean };
}

const TRIPS_PER_PAGE = 300;

const OF_TRIPS: View = {
  parts:
    "SELECT network, service_date::text AS name, concat_ws(' ', revision, written_at) AS version FROM observed_days",
  pages: `SELECT min(trip_key) AS first, max(trip_key) AS last FROM (
      SELECT trip_key, (row_number() OVER (ORDER BY trip_key) - 1) / ${TRIPS_PER_PAGE} AS page
      FROM observed_trips WHERE network = $1 AND service_date = $2
    ) trips GROUP BY page ORDER BY page`,
  page: { where: 'service_date = $2 AND trip_key BETWEEN $3 AND $4', namesPart: true },
};

/** For a view whose rows come from a table with a time, by the day of that time in UTC. */
const byTime = (table: string, time: string, version: string): View => ({
  parts: `SELECT network, floor(extract(epoch FROM ${time}) / 86400)::text AS name,
      concat_ws(' ', count(*), max(written_at), ${version}) AS version
    FROM ${table} GROUP BY 1, 2`,
  pages: `SELECT DISTINCT ${time} AS first, ${time} AS last FROM ${table}
    WHERE network = $1 AND ${time} >= to_timestamp($2::float8 * 86400) AND ${time} < to_timestamp(($2::float8 + 1) * 86400)
    ORDER BY 1`,
  page: { where: `${time} BETWEEN $2 AND $3`, namesPart: false },
});

export const VIEWS: Record<string, View> = {
  stop_visits: OF_TRIPS,
  trips: OF_TRIPS,
  delay_windows: byTime('window_spans', 'start', 'sum(revision), sum(snapshots), sum(stale::integer)'),
  positions: byTime('settled_positions', 'minute', 'sum(length(fixes))'),
};

const DUCKDB_TYPES: Record<string, string> = { numeric: 'DOUBLE' };

/** The view's own columns. DuckDB knows their types by PostgreSQL's names. */
export async function columnsOf(db: Database, view: string): Promise<ColumnTypes> {
  const columns = await db.query<{ name: string; type: string }>(
    `SELECT attname AS name, format_type(atttypid, NULL) AS type FROM pg_attribute
     WHERE attrelid = $1::regclass AND attnum > 0 ORDER BY attnum`,
    [view],
  );
  return Object.fromEntries(columns.map(({ name, type }) => [name, DUCKDB_TYPES[type] ?? type]));
}

/** A part's rows, as lines of JSON. */
export async function* pagesOf(db: Database, name: string, view: View, part: { network: string; name: string }) {
  const { where, namesPart } = view.page;
  const sql = `SELECT string_agg(row_to_json(one)::text || E'\\n', '') AS rows FROM ${name} one WHERE network = $1 AND ${where}`;
  for (const { first, last } of await db.query<{ first: unknown; last: unknown }>(view.pages, [
    part.network,
    part.name,
  ])) {
    const [page] = await db.query<{ rows: string | null }>(sql, [
      part.network,
      ...(namesPart ? [part.name] : []),
      first,
      last,
    ]);
    yield page?.rows ?? '';
  }
}
