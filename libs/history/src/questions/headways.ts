import type { History } from '../history.ts';
import type { Period } from '../period.ts';
import { type Clauses, Question, type Tally } from './question.ts';
import { ratio, rounded, type Selection } from './selection.ts';

/** The compared headways are those of the actual ones that have a plan. */
type Kind = 'actual' | 'compared' | 'planned';
type Sums = Partial<Record<`${Kind}${'Count' | 'Sum' | 'Squares'}` | 'bunched' | 'gapped', number | null>>;

const TALLY: Tally = {
  hour: 'leaving_hour',
  where: 'headway IS NOT NULL',
  columns: `spacing, count(*) AS count, sum(headway) AS seconds, sum(headway::DOUBLE * headway) AS squares,
    sum(planned_headways) AS planned, sum(planned_headway_sum) AS planned_sum,
    sum(planned_headway_squares) AS planned_squares`,
  isKept: true,
};

const sqlOf = ({ tallies, names }: Clauses) => `
  SELECT ${names} sum(count) AS "actualCount", sum(seconds) AS "actualSum", sum(squares) AS "actualSquares",
    sum(count) FILTER (spacing IS NOT NULL) AS "comparedCount",
    sum(seconds) FILTER (spacing IS NOT NULL) AS "comparedSum",
    sum(squares) FILTER (spacing IS NOT NULL) AS "comparedSquares",
    sum(planned) AS "plannedCount", sum(planned_sum) AS "plannedSum", sum(planned_squares) AS "plannedSquares",
    sum(count) FILTER (spacing = 'bunched') AS bunched, sum(count) FILTER (spacing = 'gapped') AS gapped
  FROM ${tallies} GROUP BY ALL`;

/** In seconds. What needs a plan is null without one. */
function figuresOf(sums: Sums) {
  const of = (name: keyof Sums) => sums[name] ?? 0;
  const wait = (kind: Kind) => (of(`${kind}Sum`) === 0 ? 0 : of(`${kind}Squares`) / (2 * of(`${kind}Sum`)));
  const ifPlanned = (value: number) => (of('comparedCount') > 0 ? rounded(value, 1) : null);
  return {
    count: of('actualCount'),
    meanHeadway: ratio(of('actualSum'), of('actualCount'), 1),
    plannedHeadway: ratio(of('plannedSum'), of('plannedCount'), 1),
    bunched: ifPlanned(of('bunched')),
    gapped: ifPlanned(of('gapped')),
    bunchedShare: ratio(of('bunched'), of('comparedCount'), 4),
    gappedShare: ratio(of('gapped'), of('comparedCount'), 4),
    meanWait: of('actualCount') > 0 ? rounded(wait('actual'), 1) : null,
    plannedWait: ifPlanned(wait('planned')),
    excessWait: ifPlanned(wait('compared') - wait('planned')),
  };
}

export async function headwayRows(history: History, period: Period, asked: Selection) {
  return (await Question.of(history, period, asked)).figures(TALLY, sqlOf, figuresOf);
}
