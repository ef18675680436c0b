import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { byName, formatCount } from '../format/quantities.ts';
import { setParameters, useParameters } from '../shell/urls.ts';

export interface Column<Row> {
  title: string;
  cell(row: Row): ReactNode;
  /** `name` takes the spare width, and `optional` is left out on a phone. */
  className?: 'name' | 'number' | 'number optional' | 'optional';
  sortBy?(row: Row): number | string | null | undefined;
}

interface TableProps<Row> {
  columns: Column<Row>[];
  rows: readonly Row[];
  keyOf(row: Row): string;
  /** How many rows to show until more are asked for. */
  pageSize?: number;
  /** Goes before `sort` and `rows` in the URL, where a page has several tables. */
  name?: string;
}

/** Unknown values come last in either direction. */
function sorted<Row>(rows: readonly Row[], sortBy: Column<Row>['sortBy'], sign: number): readonly Row[] {
  if (!sortBy) return rows;
  return rows.toSorted((first, second) => {
    const [a, b] = [sortBy(first) ?? null, sortBy(second) ?? null];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return sign * (typeof a === 'number' && typeof b === 'number' ? b - a : byName(String(a), String(b)));
  });
}

const slugOf = (title: string) => title.toLowerCase().replace(/\W+/g, '-');

/** Its order and length are in the URL: `sort=on-time`, or `sort=-on-time` for the reverse. */
export function Table<Row>({ columns, rows, keyOf, pageSize = 50, name }: TableProps<Row>) {
  const parameters = useParameters();
  const [sortName, rowsName] = name ? [`${name}-sort`, `${name}-rows`] : ['sort', 'rows'];
  const asked = parameters.get(sortName) ?? '';
  const sign = asked.startsWith('-') ? -1 : 1;
  const order = { sign, ...columns.find(({ title }) => slugOf(title) === asked.replace(/^-/, '')) };
  const limit = Math.max(pageSize, Number(parameters.get(rowsName)) || 0);
  const shown = sorted(rows, order.sortBy, sign).slice(0, limit);

  function heading({ title, className, sortBy }: Column<Row>) {
    // Names start from A, and figures from the largest.
    const isAscending = order.sign > 0 === (className === 'name');
    const direction = title === order.title ? (isAscending ? 'ascending' : 'descending') : undefined;
    const sort = () => setParameters({ [sortName]: (direction && sign > 0 ? '-' : '') + slugOf(title) });
    return (
      <th key={title} className={className} aria-sort={direction}>
        {sortBy ? (
          <button type="button" onClick={sort}>
            {title}
            {direction && (isAscending ? <ArrowUp aria-hidden /> : <ArrowDown aria-hidden />)}
          </button>
        ) : (
          title
        )}
      </th>
    );
  }

  return (
    <>
      <div className="scroller">
        <table className="table">
          <thead>
            <tr>{columns.map(heading)}</tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <tr key={keyOf(row)}>
                {columns.map(({ title, className, cell }) => (
                  <td key={title} className={className}>
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > limit && (
        <button
          type="button"
          className="button"
          onClick={() => setParameters({ [rowsName]: String(limit * 3) }, { replace: true })}
        >
          Show more of {formatCount(rows.length)}
        </button>
      )}
    </>
  );
}

/** A column that is sorted by the figure that it shows. */
export const figureColumn = <Row,>(
  title: string,
  figureOf: (row: Row) => number | null | undefined,
  show: (figure: number | null | undefined) => ReactNode,
  className: Column<Row>['className'] = 'number',
): Column<Row> => ({ title, className, cell: (row) => show(figureOf(row)), sortBy: figureOf });
