import type { Occupancy } from '@linepulse/model';
import type { History } from '../history.ts';
import type { Period } from '../period.ts';
import { type Clauses, Question, type Tally } from './question.ts';
import { ratio, type Selection } from './selection.ts';

/** The field that counts each status. `NO_DATA_AVAILABLE` says nothing, and has none. */
export const OCCUPANCY_COUNTS = {
  empty: 'EMPTY',
  manySeatsAvailable: 'MANY_SEATS_AVAILABLE',
  fewSeatsAvailable: 'FEW_SEATS_AVAILABLE',
  standingRoomOnly: 'STANDING_ROOM_ONLY',
  crushedStandingRoomOnly: 'CRUSHED_STANDING_ROOM_ONLY',
  full: 'FULL',
  notAcceptingPassengers: 'NOT_ACCEPTING_PASSENGERS',
  notBoardable: 'NOT_BOARDABLE',
} as const satisfies Record<string, Occupancy>;
type Counts = Record<keyof typeof OCCUPANCY_COUNTS, number>;

const COUNTS = Object.entries(OCCUPANCY_COUNTS);

const TALLY: Tally = {
  hour: 'leaving_hour',
  where: "(occupancy <> 'NO_DATA_AVAILABLE' OR occupancy_percent IS NOT NULL) AND leaving_hour IS NOT NULL",
  columns: 'occupancy, count(*) AS calls, count(occupancy_percent) AS with_percent, sum(occupancy_percent) AS percents',
  isKept: true,
};

const sqlOf = ({ tallies, names }: Clauses) => `
  SELECT ${names} sum(calls) AS visits, sum(with_percent) AS "withPercent", sum(percents) AS percents,
    ${COUNTS.map(([name, status]) => `sum(calls) FILTER (occupancy = '${status}') AS "${name}"`).join()}
  FROM ${tallies} GROUP BY ALL`;

function figuresOf(sums: Partial<Record<string, number>>) {
  const counts = Object.fromEntries(COUNTS.map(([name]) => [name, sums[name] ?? 0])) as Counts;
  const seated = counts.empty + counts.manySeatsAvailable + counts.fewSeatsAvailable;
  const crowded =
    counts.standingRoomOnly + counts.crushedStandingRoomOnly + counts.full + counts.notAcceptingPassengers;
  return {
    visits: sums.visits ?? 0,
    ...counts,
    crowdedShare: ratio(crowded, seated + crowded, 4),
    meanPercent: ratio(sums.percents ?? 0, sums.withPercent ?? 0, 1),
  };
}

/** How full vehicles were on leaving their stops. */
export async function crowdingRows(history: History, period: Period, asked: Selection) {
  return (await Question.of(history, period, asked)).figures(TALLY, sqlOf, figuresOf);
}
