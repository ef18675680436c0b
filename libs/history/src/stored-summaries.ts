import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { at } from '@linepulse/base';
import type { Database } from '@linepulse/store';
import type { Scorecard } from './measuring/scorecard.ts';
import { type Standard, type Sums, Tally } from './measuring/tally.ts';
import { type Totals, totalsOf } from './measuring/totals.ts';

export interface DaySummary {
  id: number;
  date: string;
  basis: string;
  endsAt: number;
  linesDone: number;
  isComplete: boolean;
}

/** By service date. */
export async function loadSummaries(db: Database, network: string): Promise<Map<string, DaySummary>> {
  const rows = await db.query<DaySummary>(
    `SELECT id, to_char(service_date, 'YYYYMMDD') AS date, basis, ends_at::float8 AS "endsAt",
       lines_done AS "linesDone", is_complete AS "isComplete"
     FROM punctuality_days WHERE network = $1`,
    [network],
  );
  return new Map(rows.map((row) => [row.date, row]));
}

/** Begins a day's summary afresh. It gets a new id, so that whoever was reading or making the old one finds nothing. */
export async function beginSummary(
  db: Database,
  network: string,
  { date, basis, endsAt }: Pick<DaySummary, 'date' | 'basis' | 'endsAt'>,
) {
  await db.transaction(async (query) => {
    await query('DELETE FROM punctuality_days WHERE network = $1 AND service_date = $2 AND basis <> $3', [
      network,
      date,
      basis,
    ]);
    await query(
      `INSERT INTO punctuality_days (network, service_date, basis, ends_at)
       SELECT network, service_date, $3, $4 FROM observed_days WHERE network = $1 AND service_date = $2
       ON CONFLICT DO NOTHING`,
      [network, date, basis, endsAt],
    );
  });
}

/** Adds the next lines to a summary, unless another process has. */
export async function extendSummary(
  db: Database,
  { id, linesDone }: DaySummary,
  scorecards: Scorecard[],
  isComplete: boolean,
) {
  const totals = JSON.stringify(scorecards.flatMap(totalsOf));
  const rows = scorecards.map(({ line, agency, stations, trips, calls }) => {
    return [id, line, agency, stations, JSON.stringify(trips), deflateRawSync(calls, { level: 1 })];
  });
  await db.transaction(async (query) => {
    const advanced = await query(
      `UPDATE punctuality_days SET lines_done = lines_done + $3, is_complete = $4
       WHERE id = $1 AND lines_done = $2 AND NOT is_complete RETURNING 1`,
      [id, linesDone, scorecards.length, isComplete],
    );
    if (advanced.length === 0) return;
    for (const row of rows) await query('INSERT INTO punctuality_scorecards VALUES ($1, $2, $3, $4, $5, $6)', row);
    await query(
      `INSERT INTO punctuality_totals SELECT $1, * FROM json_to_recordset($2) AS totals (
         stops text, line text, agency text, direction bigint, calls integer[], trips integer[], "delaySum" bigint,
         delays smallint[], "visitsUpTo" integer[]
       )`,
      [id, totals],
    );
  });
}

interface Narrowing {
  line?: ReadonlySet<string | null> | undefined;
  station?: ReadonlySet<string | null> | undefined;
}

/** Null if the summary has gone since it was listed. */
export async function loadScorecards(
  db: Database,
  { id, date }: DaySummary,
  { line, station }: Narrowing,
): Promise<Scorecard[] | null> {
  const rows = await db.query<Omit<Scorecard, 'date' | 'calls'> & { calls: Buffer | null }>(
    `SELECT line, agency, stations, trips, calls FROM punctuality_days LEFT JOIN punctuality_scorecards
       ON day_id = id AND ($2::text[] IS NULL OR line = ANY ($2)) AND ($3::text[] IS NULL OR stations && $3)
     WHERE id = $1`,
    [id, line && [...line], station && [...station]],
  );
  if (rows.length === 0) return null;
  // Copied, since a buffer may begin anywhere in its memory and integers may not.
  const unpack = (bytes: Buffer) => new Int32Array(new Uint8Array(inflateRawSync(bytes)).buffer);
  return rows.flatMap(({ calls, ...row }) => (calls ? { ...row, date, calls: unpack(calls) } : []));
}

type JudgedTotals = Sums & Pick<Totals, 'line' | 'agency' | 'direction'>;

const sumsOf = (column: 'calls' | 'trips') =>
  new Tally()[column].map((_, index) => `sum(${column}[${index + 1}])`).join();

const JUDGED_TOTALS = `
  SELECT ARRAY(SELECT id FROM punctuality_days WHERE id = ANY ($1)) AS found, coalesce(json_agg(judged), '[]') AS totals
  FROM (
    SELECT line, agency, direction, ARRAY[${sumsOf('calls')}] AS calls, ARRAY[${sumsOf('trips')}] AS trips,
      sum(delay_sum) AS "delaySum",
      coalesce(sum(visits_up_to[width_bucket($4::smallint, delays)]), 0) AS early,
      coalesce(sum(visits_up_to[cardinality(delays)]), 0)
        - coalesce(sum(visits_up_to[width_bucket($5::smallint, delays)]), 0) AS late
    FROM punctuality_totals WHERE day_id = ANY ($1) AND stops = $2 AND ($3::text[] IS NULL OR line = ANY ($3))
    GROUP BY line, agency, direction
  ) judged`;

/** The totals of some days together, with the limits applied. `found` has the ids of the summaries that are still there. */
export async function loadTotals(db: Database, summaries: DaySummary[], { line }: Narrowing, standard: Standard) {
  const { stops, earlySeconds, lateSeconds } = standard;
  const parameters = [summaries.map(({ id }) => id), stops, line && [...line], -earlySeconds - 1, lateSeconds];
  return at(await db.query<{ found: number[]; totals: JudgedTotals[] }>(JUDGED_TOTALS, parameters), 0);
}
