import { range } from '@linepulse/base';
import { DAY_KINDS, FACETS, type Facets, type Selection } from '@linepulse/history';
import { z } from 'zod';
import { id, lines, number, parameter, several, someOf, text, wholeNumber } from '../http/fields.ts';
import type { Key } from '../http/paging.ts';
import type { Values } from '../http/route.ts';

const day = parameter('a date, such as 2026-01-05', (typed) => typed).optional();

export const PERIOD = {
  date: day.describe('One service date: `2026-01-05`, `today` or `yesterday`. By default, the latest day of data.'),
  from: day.describe('The first service date of a range.'),
  to: day.describe('The last service date, which is part of the range.'),
};

export const direction = wholeNumber(0, 2 ** 32 - 1);

const hours = parameter('hours from 0 to 23, such as 8 or 7-9,16-18', (typed) => {
  const spans = typed.split(',').map((part) => /^\s*(\d\d?)(?:-(\d\d?))?\s*$/.exec(part));
  const ends = spans.map((span) => [Number(span?.[1]), Number(span?.[2] ?? span?.[1])] as const);
  if (!ends.flat().every((hour) => hour < 24)) return undefined;
  return new Set(
    ends.flatMap(([first, last]) => range(((last - first + 24) % 24) + 1).map((step) => (first + step) % 24)),
  );
});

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

export function selectionOf(query: Values<typeof FILTERS> & { by: z.output<typeof by> }): Selection {
  const { agency, line, station, hour } = query;
  const direction = query.direction === undefined ? undefined : new Set([query.direction]);
  const dayKind = query.dayKind && new Set(query.dayKind);
  return {
    by: FACETS.filter((facet) => query.by.includes(facet)),
    only: { agency, line, direction, station, hour, dayKind },
  };
}

/** The columns that say what a row stands for. Those that it is not split by are null. */
export const FACET_COLUMNS = {
  agency: text,
  agencyName: text,
  line: text,
  lineName: text,
  direction: number,
  station: text,
  stationName: text,
  order: number.describe('Where the station comes along the line, if the row or the filter has one line.'),
  hour: number,
  day: text,
  dayKind: z.enum(DAY_KINDS).nullable(),
};

export const RANGE_COLUMNS = {
  from: z.string(),
  to: z.string(),
  days: z.int().describe('How many days of the range have data.'),
};

/** Stations come in line order. */
export const keyOfFacets = (row: Facets & { order: number | null }): Key => [
  row.agency ?? '',
  row.line ?? '',
  row.direction ?? -1,
  row.order ?? Number.MAX_SAFE_INTEGER,
  row.station ?? '',
  row.day ?? '',
  row.dayKind ? DAY_KINDS.indexOf(row.dayKind) : -1,
  row.hour ?? -1,
];
