import type { History } from '../history.ts';
import type { StretchKind } from '../measuring/running-times.ts';
import { RUN_PREFIXES } from '../measuring/visit-rows.ts';
import type { Period } from '../period.ts';
import { type Clauses, Question, type Tally } from './question.ts';
import { ratio, type Selection } from './selection.ts';

/** A time is not suggested from fewer trips. */
const LEAST_TRIPS = 10;

export const DEFAULT_PERCENTILE = 85;
/** The hours at which time bands begin. */
export const DEFAULT_BANDS = [0, 6, 9, 15, 19];

export interface Stretches {
  between: StretchKind;
  percentile: number;
  /** Set to split the rows by time band. */
  bands?: readonly number[] | undefined;
}

export const PERCENTILE_EXPECTED = 'a number above 0 and up to 100, such as 85 or 97.5';

export const percentileOf = (typed: string): number | undefined =>
  /^\d{1,3}(\.\d{1,3})?$/.test(typed) && Number(typed) > 0 && Number(typed) <= 100 ? Number(typed) : undefined;

/** As `06-09`, which ends before nine. The last band runs on to the first. */
function bandOf(bands: readonly number[]): string {
  const starts = bands.toSorted((a, b) => b - a);
  const names = starts.map((start, index) =>
    [start, starts.at(index - 1) || 24].map((hour) => String(hour).padStart(2, '0')).join('-'),
  );
  const cases = starts.map((start, index) => `WHEN leaving_hour >= ${start} THEN '${names[index]}'`);
  return `CASE ${cases.join(' ')} ELSE '${names[0]}' END`;
}

type Sums = { nextStation: string; band: string | null; interpolated: boolean } & Record<
  | 'count'
  | 'seconds'
  | 'p50'
  | 'p90'
  | 'asked'
  | 'withPlan'
  | 'planned'
  | 'excess'
  | 'lost'
  | 'withLength'
  | 'metres'
  | 'timed',
  number
>;

/** A histogram of whole seconds, so that memory does not grow with the number of days. A day's is hardly a summary. */
function tallyOf({ between, bands }: Stretches): Tally {
  const run = RUN_PREFIXES[between];
  return {
    hour: 'leaving_hour',
    where: `${run}_seconds IS NOT NULL`,
    columns: `${run}_to AS "nextStation", ${bands ? bandOf(bands) : 'NULL::VARCHAR'} AS band,
      ${run}_seconds AS time, count(*) AS runs, bool_or(${run}_interpolated) AS interpolated,
      count(${run}_planned) AS with_plan, sum(${run}_planned)::BIGINT AS planned, sum(${run}_lost)::BIGINT AS lost,
      count(${run}_metres) AS with_length, sum(${run}_metres)::BIGINT AS metres`,
    isKept: false,
  };
}

/** Percentiles are nearest-rank. */
function sqlOf({ tallies, names }: Clauses, { percentile }: Stretches): string {
  const at = (percent: number) => `min(time) FILTER (100 * up_to >= ${percent} * total)`;
  return `
    SELECT ${names} "nextStation", band, sum(runs) AS count, sum(time * runs) AS seconds,
      ${at(50)} AS p50, ${at(90)} AS p90, ${at(percentile)} AS asked, bool_or(interpolated) AS interpolated,
      sum(with_plan) AS "withPlan", sum(planned) AS planned, sum(time * with_plan - planned) AS excess, sum(lost) AS lost,
      sum(with_length) AS "withLength", sum(metres) AS metres, sum(time * with_length) AS timed
    FROM (
      SELECT *, sum(runs) OVER (stretch ORDER BY time) AS up_to, sum(runs) OVER stretch AS total
      FROM ${tallies} WINDOW stretch AS (PARTITION BY ${names} "nextStation", band)
    ) GROUP BY ALL`;
}

/** A row for each line, direction and stretch between two stations, and for whatever else is asked. */
export async function runningTimeRows(history: History, period: Period, asked: Selection, stretches: Stretches) {
  const by = [...new Set(['line', 'direction', 'station', ...asked.by] as const)];
  const question = await Question.of(history, period, { ...asked, by });
  const { labels } = question;
  const figuresOf = ({ nextStation = '', count = 0, withPlan = 0, ...sums }: Partial<Sums & { station: string }>) => ({
    nextStation,
    nextStationName: labels.station(nextStation, 'name'),
    count,
    planned: ratio(sums.planned ?? 0, withPlan, 1),
    mean: ratio(sums.seconds ?? 0, count, 1),
    p50: sums.p50 ?? 0,
    p90: sums.p90 ?? 0,
    lost: ratio(sums.lost ?? 0, withPlan, 1),
    interpolated: sums.interpolated ?? false,
    band: sums.band ?? null,
    between: stretches.between,
    percentile: stretches.percentile,
    percentileTime: sums.asked ?? 0,
    suggested: count >= LEAST_TRIPS ? (sums.asked ?? null) : null,
    excess: ratio(sums.excess ?? 0, withPlan, 1),
    length: ratio(sums.metres ?? 0, sums.withLength ?? 0, 0),
    speed: ratio(sums.metres ?? 0, sums.timed ?? 0, 2),
    lat: labels.station(sums.station ?? null, 'lat'),
    lon: labels.station(sums.station ?? null, 'lon'),
    nextLat: labels.station(nextStation, 'lat'),
    nextLon: labels.station(nextStation, 'lon'),
  });
  return question.figures(tallyOf(stretches), (clauses) => sqlOf(clauses, stretches), figuresOf);
}
