import { range } from '@linepulse/base';
import { addDays, type PredictionSource } from '@linepulse/model';
import { Coverage, type Stretch } from '@linepulse/observing';
import type { Database } from '@linepulse/store';
import { SLOT_COUNT } from '../core/benchmark.ts';
import { QUIET_SECONDS } from '../core/gather.ts';

/** A source of predictions, and a line that it has told of. */
export interface SourceLine {
  feed: string;
  source: PredictionSource;
  line: string | null;
}

export interface StoredCounts extends SourceLine {
  direction: number | null;
  station: string | null;
  hour: number | null;
  counts: number[];
}

export const DETAILS = ['direction', 'station', 'hour'] as const;
export type Detail = (typeof DETAILS)[number];

const COLUMNS = { direction: 'nullif(direction, -1)::float8', station: "nullif(station, '')", hour: 'hour' };
const SUMS = range(SLOT_COUNT).map((slot) => `sum(counts[${slot + 1}])`);

/** A line's counts on a service day, by source and by some details. The others are null. */
export async function loadCounts(
  db: Database,
  network: string,
  date: string,
  line: string | null,
  details: readonly Detail[],
): Promise<StoredCounts[]> {
  const columns = DETAILS.map((name) => `${details.includes(name) ? COLUMNS[name] : 'NULL::int'} AS ${name}`);
  const isSummed = details.length < DETAILS.length;
  return db.query(
    `SELECT feed, source, nullif(line, '') AS line, ${columns}, to_json(${isSummed ? `ARRAY[${SUMS}]` : 'counts'}) AS counts
     FROM accuracy_counts WHERE network = $1 AND service_date = $2 AND line = $3 ${isSummed ? 'GROUP BY 1, 2, 3, 4, 5, 6' : ''}`,
    [network, date, line ?? ''],
  );
}

/** By service date, a mark that differs once the day's counts have been added to. */
export async function loadCountsVersions(db: Database, network: string): Promise<Map<string, string>> {
  const sql =
    "SELECT to_char(date, 'YYYYMMDD') AS date, counts_version AS version FROM accuracy_days WHERE network = $1";
  const rows = await db.query<{ date: string; version: string }>(sql, [network]);
  return new Map(rows.map(({ date, version }) => [date, version]));
}

export const loadSourceLines = (db: Database, network: string, date: string): Promise<SourceLine[]> =>
  db.query(
    `SELECT DISTINCT feed, source, nullif(line, '') AS line FROM accuracy_counts WHERE network = $1 AND service_date = $2`,
    [network, date],
  );

/** How many days after its service date a trip may still run. */
const REACH_DAYS = 3;

/** By feed, the time that was watched around a service day. */
export async function loadWatched(db: Database, network: string, date: string): Promise<Map<string, Coverage>> {
  const rows = await db.query<{ feed: string; stretches: Stretch[] }>(
    `SELECT feed, json_agg(json_build_array(lower(stretch), upper(stretch) - 1)) AS stretches
     FROM accuracy_watches, unnest(watched) AS stretch WHERE network = $1 AND date BETWEEN $2 AND $3 GROUP BY feed`,
    [network, addDays(date, -1), addDays(date, REACH_DAYS)],
  );
  return new Map(rows.map(({ feed, stretches }) => [feed, new Coverage(stretches)]));
}

/** Trips that are planned to end after this are not in the counts yet. */
export async function loadScoredUntil(db: Database, network: string): Promise<number> {
  const [row] = await db.query<{ until: number | null; ended: number | null }>(
    'SELECT max(scored_until)::float8 AS until, max(ended_at)::float8 AS ended FROM accuracy_days WHERE network = $1',
    [network],
  );
  return row?.until === row?.ended ? Number.POSITIVE_INFINITY : (row?.until ?? 0) - QUIET_SECONDS;
}
