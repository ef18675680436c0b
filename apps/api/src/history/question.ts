import {
  comparedPeriod,
  DAY_KINDS,
  FACETS,
  type Facets,
  HOURS_EXPECTED,
  hoursOf,
  type Selection,
} from '@linepulse/history';
import type { Api } from '../api.ts';
import { id, lines, parameter, several, someOf, wholeNumber } from '../http/fields.ts';
import type { Key } from '../http/paging.ts';
import type { AskedOfNetwork, Values } from '../http/route.ts';
import { openHistory } from './open.ts';

const day = parameter('a date, such as 2026-01-05', (typed) => typed).optional();

export const PERIOD = {
  date: day.describe('One service date: `2026-01-05`, `today` or `yesterday`. By default, the latest day of data.'),
  from: day.describe('The first service date of a range.'),
  to: day.describe('The last service date, which is part of the range.'),
};

export const direction = wholeNumber(0, 2 ** 32 - 1);

const hours = parameter(HOURS_EXPECTED, hoursOf);

const ids = several(id).transform((values) => new Set(values));

export const FILTERS = {
  ...PERIOD,
  agency: ids.optional(),
  line: lines.optional(),
  direction: direction.optional(),
  station: ids.optional().describe("A station's id, or that of one of its platforms; repeat it for several."),
  hour: hours.optional().describe('Hours of the local clock, both ends included: `7-9,16-18`.'),
  dayKind: someOf(DAY_KINDS).optional(),
};

export const by = someOf(['network', ...FACETS])
  .default(['line'])
  .describe('What a row stands for. Give several, with commas, for every combination.');

export function selectionOf(query: Values<typeof FILTERS> & { by: readonly string[] }): Selection {
  const { agency, line, station, hour } = query;
  const direction = query.direction === undefined ? undefined : new Set([query.direction]);
  const dayKind = query.dayKind && new Set(query.dayKind);
  return {
    by: FACETS.filter((facet) => query.by.includes(facet)),
    only: { agency, line, direction, station, hour, dayKind },
  };
}

export const COMPARE = {
  compare: parameter('previous, or two dates such as 2026-01-01..2026-01-31', (typed) => typed)
    .optional()
    .describe('Adds the figures of another period, and the change: `previous`, or `2026-01-01..2026-01-31`.'),
};

export const hourList = hours.transform((set) => [...set]);

/** The history that a request asks about, its period, and the one to compare that with. */
export async function periodsAsked(
  api: Api,
  { network, query, signal }: AskedOfNetwork<typeof PERIOD & typeof COMPARE, Record<never, never>>,
) {
  const history = await openHistory(api, network, signal);
  const period = await history.period(query);
  const other = query.compare === undefined ? undefined : await comparedPeriod(history, period, query.compare);
  return { history, period, other };
}

/** Stations come in line order. */
export const keyOfFacets = (row: Facets & { order: number | null }): Key => [
  row.agency ?? '',
  row.line ?? '',
  row.direction ?? -1,
  row.order ?? Number.MAX_SAFE_INTEGER,
  row.station ?? '',
  `${row.month ?? ''}${row.week ?? ''}${row.day ?? ''}`,
  row.dayKind ? DAY_KINDS.indexOf(row.dayKind) : -1,
  row.hour ?? -1,
];
