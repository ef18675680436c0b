import { invalidRange } from '@linepulse/model';
import { DateTime } from 'luxon';
import type { History } from '../history.ts';
import type { Period } from '../period.ts';
import { FACETS, type Facets, rounded } from './selection.ts';

const dateOf = (text: string) => DateTime.fromISO(text, { zone: 'utc' });

/** As many days, just before; or as many calendar months, if the period is whole months. */
export function previousPeriod({ fromDate, toDate }: Period): Period {
  const [first, after] = [dateOf(fromDate), dateOf(toDate).plus({ days: 1 })];
  const length = after.diff(first, first.day === 1 && after.day === 1 ? 'months' : 'days');
  const [from, to] = [first.minus(length), first.minus({ days: 1 })];
  return { fromDate: from.toFormat('yyyyMMdd'), toDate: to.toFormat('yyyyMMdd'), fromTime: null, toTime: null };
}

/** @param typed `previous`, or `FROM..TO` */
export async function comparedPeriod(history: History, period: Period, typed: string): Promise<Period> {
  if (typed === 'previous') return previousPeriod(period);
  const [from, to, more] = typed.split('..');
  if (from && to && more === undefined) return history.period({ from, to });
  throw invalidRange(
    `Cannot compare with "${typed}".`,
    'Give "previous", or two dates such as 2026-01-01..2026-01-31.',
  );
}

type Comparable = Facets & { from: string; to: string; nextStation?: string; band?: string | null } & Partial<
    Record<'feed' | 'source' | 'bucket', string>
  >;

export type Comparison<Figure extends string> = Partial<
  Record<`${Figure}Before` | `${Figure}Change`, number | null> & { comparedFrom: string; comparedTo: string }
>;

/** Days, weeks and months go by their place in their period: the first with the first, and so on. */
function counterpartKey(row: Comparable): string {
  const places = FACETS.map((facet) => {
    const value = row[facet];
    if (value === null || (facet !== 'day' && facet !== 'week' && facet !== 'month')) return value;
    return dateOf(String(value)).diff(dateOf(row.from).startOf(facet), facet).as(facet);
  });
  return JSON.stringify([places, row.nextStation, row.band, row.feed, row.source, row.bucket]);
}

/** A period's rows, each with some of its figures in another period, if one is given, and the change since. */
export async function compared<Figure extends string, Row extends Comparable & Record<Figure, number | null>>(
  rowsOf: (period: Period) => Promise<Row[]>,
  figures: readonly Figure[],
  period: Period,
  other: Period | undefined,
): Promise<(Row & Comparison<Figure>)[]> {
  const rows = (await rowsOf(period)) as (Row & Comparison<Figure>)[];
  if (!other) return rows;
  const counterparts = new Map((await rowsOf(other)).map((row) => [counterpartKey(row), row]));
  const range = { comparedFrom: dateOf(other.fromDate).toISODate(), comparedTo: dateOf(other.toDate).toISODate() };
  return rows.map((row) => {
    const counterpart = counterparts.get(counterpartKey(row));
    const changes = figures.flatMap((figure) => {
      const [value, before]: (number | null)[] = [row[figure], counterpart?.[figure] ?? null];
      const change = typeof value === 'number' && typeof before === 'number' ? rounded(value - before, 4) : null;
      return [
        [`${figure}Before`, before],
        [`${figure}Change`, change],
      ];
    });
    return Object.assign(row, range, Object.fromEntries(changes));
  });
}
