import { range } from '@linepulse/base';
import { serviceDayStart } from '@linepulse/model';

export const DAY_KINDS = ['weekday', 'saturday', 'sunday', 'holiday'] as const;
export type DayKind = (typeof DAY_KINDS)[number];

/** What figures can be split and narrowed by. */
export interface Facets {
  agency: string | null;
  line: string | null;
  direction: number | null;
  station: string | null;
  /** On the local clock, from 0 to 23. */
  hour: number | null;
  /** The service date, as `2026-01-05`. */
  day: string | null;
  dayKind: DayKind | null;
  /** The date of its Monday. */
  week: string | null;
  /** As `2026-01`. */
  month: string | null;
}
export type Facet = keyof Facets;
export const FACETS = [
  'agency',
  'line',
  'direction',
  'station',
  'hour',
  'day',
  'dayKind',
  'week',
  'month',
] as const satisfies Facet[];

export interface Selection {
  /** None gives one figure for the network. */
  by: readonly Facet[];
  /** Days are chosen by the period. */
  only: { [Name in Exclude<Facet, 'day' | 'week' | 'month'>]?: ReadonlySet<Facets[Name]> | undefined };
}

export function dayKindOf(date: string, holidays: readonly string[] = []): DayKind {
  if (holidays.includes(date)) return 'holiday';
  const weekday = new Date(serviceDayStart(date, 'utc') * 1000).getUTCDay();
  return weekday === 0 ? 'sunday' : weekday === 6 ? 'saturday' : 'weekday';
}

export const HOURS_EXPECTED = 'hours from 0 to 23, such as 8 or 7-9,16-18';

/** Both ends of a span are included. Undefined for text that is not such hours. */
export function hoursOf(typed: string): Set<number> | undefined {
  const spans = typed.split(',').map((part) => /^\s*(\d\d?)(?:-(\d\d?))?\s*$/.exec(part));
  const ends = spans.map((span) => [Number(span?.[1]), Number(span?.[2] ?? span?.[1])] as const);
  if (!ends.flat().every((hour) => hour < 24)) return undefined;
  return new Set(
    ends.flatMap(([first, last]) => range(((last - first + 24) % 24) + 1).map((step) => (first + step) % 24)),
  );
}

export const rounded = (value: number, decimals: number): number =>
  Math.round(value * 10 ** decimals) / 10 ** decimals + 0;

/** Null where there is nothing to divide by. */
export const ratio = (part: number, whole: number, decimals: number): number | null =>
  whole === 0 ? null : rounded(part / whole, decimals);
