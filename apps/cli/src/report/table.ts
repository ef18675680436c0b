import { at, count, NONE } from '@linepulse/base';
import { DAY_KINDS, type Facet, type Facets } from '@linepulse/history';
import { printable } from '../output.ts';

const MAX_NAME_LENGTH = 40;

export type Column<Row> = [heading: string, cell: (row: Row) => string];

/** What every row of figures begins with. */
export type Labelled = Facets &
  Record<'agencyName' | 'lineName' | 'stationName', string | null> & { order: number | null };

export const seconds = (value: number | null) => (value === null ? NONE : `${count(Math.round(value) + 0)} s`);

const signed = (change: number | null | undefined, show: (value: number) => string) =>
  change === null || change === undefined ? NONE : `${change > 0 ? '+' : ''}${show(change)}`;
export const pointsChange = (change?: number | null) => signed(change, (value) => `${(100 * value).toFixed(1)} points`);
export const secondsChange = (change?: number | null) => signed(change, seconds);

export const NAMES: Record<Facet, Column<Labelled>> = {
  agency: ['Agency', (row) => row.agencyName ?? row.agency ?? NONE],
  line: ['Line', (row) => row.lineName ?? row.line ?? NONE],
  direction: ['Direction', (row) => count(row.direction)],
  station: ['Station', (row) => row.stationName ?? row.station ?? NONE],
  hour: ['Hour', (row) => `${String(row.hour).padStart(2, '0')}:00`],
  day: ['Day', (row) => row.day ?? NONE],
  dayKind: ['Kind of day', (row) => row.dayKind ?? NONE],
  week: ['Week of', (row) => row.week ?? NONE],
  month: ['Month', (row) => row.month ?? NONE],
};

export const { compare } = new Intl.Collator('en', { numeric: true });

/** Line 2 comes before line 10, and stations in the order of their line. */
function placeOf(row: Labelled, facet: Facet): string {
  if (facet === 'station') return `${row.order ?? ''} ${row.stationName} ${row.station}`;
  if (facet === 'line') return `${row.lineName ?? row.line} ${row.line}`;
  return String(facet === 'dayKind' && row.dayKind ? DAY_KINDS.indexOf(row.dayKind) : row[facet]);
}

export const sortedBy = <Row extends Labelled>(by: readonly Facet[], rows: Row[]): Row[] =>
  rows.sort((a, b) => by.reduce((order, facet) => order || compare(placeOf(a, facet), placeOf(b, facet)), 0));

function plain(name: string): string {
  const letters = [...printable(name).replaceAll('\n', ' ')];
  return letters.length > MAX_NAME_LENGTH ? `${letters.slice(0, MAX_NAME_LENGTH - 1).join('')}…` : letters.join('');
}

/** Adds the id where two lines share a name. */
function withDistinctNames<Row extends Pick<Labelled, 'line' | 'lineName'>>(rows: Row[]): Row[] {
  const ids = new Map<string | null, Set<string | null>>();
  for (const { line, lineName } of rows) ids.set(lineName, (ids.get(lineName) ?? new Set()).add(line));
  return rows.map((row) =>
    row.lineName && ids.get(row.lineName)?.size !== 1 ? { ...row, lineName: `${row.lineName} (${row.line})` } : row,
  );
}

interface Table<Row> {
  names: Column<Row>[];
  figures: Column<Row>[];
  rows: Row[];
  total?: Row;
  remark?(row: Row): string;
}

/** Names to the left, and figures to the right. */
export function tableOf<Row extends Pick<Labelled, 'line' | 'lineName'>>(table: Table<Row>): string[] {
  const { names, figures, rows, total, remark } = table;
  const columns = [...names, ...figures];
  const cellsOf = (row: Row) => [...columns.map(([, cell]) => plain(cell(row))), remark?.(row) ?? ''];
  const lines = [[...columns.map(([heading]) => heading), ''], ...withDistinctNames(rows).map(cellsOf)];
  if (total)
    lines.push(cellsOf(total).map((cell, column) => (column >= names.length ? cell : column === 0 ? 'All' : '')));
  const widths = columns.map((_, column) => lines.reduce((most, cells) => Math.max(most, at(cells, column).length), 0));
  const pad = (cell: string, column: number) =>
    cell[column < names.length ? 'padEnd' : 'padStart'](widths[column] ?? 0);
  return lines.map((cells) => cells.map(pad).join('  ').trimEnd());
}
