import { at } from '@linepulse/base';
import type { Facet, PunctualityRow as Row } from '@linepulse/history';
import { printable } from '../output.ts';
import { counted, duration, number } from '../words.ts';

const MAX_NAME_LENGTH = 40;
const NONE = '–';

type Column = [heading: string, cell: (row: Row) => string];

const percent = (share: number | null) => (share === null ? NONE : `${(100 * share).toFixed(1)} %`);
const count = (value: number | null) => (value === null ? NONE : number(value));

const NAMES: Record<Facet, Column> = {
  agency: ['Agency', (row) => row.agencyName ?? row.agency ?? NONE],
  line: ['Line', (row) => row.lineName ?? row.line ?? NONE],
  direction: ['Direction', (row) => count(row.direction)],
  station: ['Station', (row) => row.stationName ?? row.station ?? NONE],
  hour: ['Hour', (row) => `${String(row.hour).padStart(2, '0')}:00`],
  day: ['Day', (row) => row.day ?? NONE],
  dayKind: ['Kind of day', (row) => row.dayKind ?? NONE],
};

const FIGURES: Column[] = [
  ['On time', (row) => percent(row.onTimeShare)],
  ['Early', (row) => percent(row.earlyShare)],
  ['Late', (row) => percent(row.lateShare)],
  ['Mean delay', ({ meanDelay }) => (meanDelay === null ? NONE : `${number(Math.round(meanDelay) + 0)} s`)],
  ['Completeness', (row) => percent(row.completeness)],
  ['Visits', (row) => count(row.observed)],
  ['Planned', (row) => count(row.planned)],
  ['Skipped', (row) => count(row.skipped)],
  ['Trips', (row) => count(row.tripsPlanned)],
  ['Cancelled', (row) => count(row.tripsCancelled)],
  ['Never seen', (row) => count(row.tripsNeverSeen)],
];

const REMARKS: Partial<Record<Row['status'], string>> = {
  'never-seen': 'never seen',
  'not-watched': 'not watched',
  'frequency-based': 'runs by frequency',
};

const REASONS: Partial<Record<Row['status'], string>> = {
  'no-data': 'There is no data for that.',
  'no-timetable':
    'Punctuality cannot be measured without a timetable that covers these days. Give one with --gtfs, or as `gtfs` in the config.',
  'no-stop-times': 'Punctuality cannot be measured: the timetable has no stop times.',
  'not-in-timetable':
    'Punctuality cannot be measured: the timetable has none of these trips. `linepulse inspect` says why.',
};

function plain(name: string): string {
  const letters = [...printable(name).replaceAll('\n', ' ')];
  return letters.length > MAX_NAME_LENGTH ? `${letters.slice(0, MAX_NAME_LENGTH - 1).join('')}…` : letters.join('');
}

/** Adds the id where two lines share a name. */
function withDistinctNames(rows: Row[]): Row[] {
  const ids = new Map<string | null, Set<string | null>>();
  for (const { line, lineName } of rows) ids.set(lineName, (ids.get(lineName) ?? new Set()).add(line));
  return rows.map((row) =>
    row.lineName && ids.get(row.lineName)?.size !== 1 ? { ...row, lineName: `${row.lineName} (${row.line})` } : row,
  );
}

function tableOf(by: Facet[], rows: Row[], total: Row): string[] {
  const columns = [...by.map((facet) => NAMES[facet]), ...FIGURES];
  const cellsOf = (row: Row) => [...columns.map(([, cell]) => plain(cell(row))), REMARKS[row.status] ?? ''];
  const totalCells = cellsOf(total).map((cell, column) => (column >= by.length ? cell : column === 0 ? 'All' : ''));
  const body = by.length > 0 ? withDistinctNames(rows).map(cellsOf) : [];
  const lines = [[...columns.map(([heading]) => heading), ''], ...body, totalCells];
  const widths = columns.map((_, column) => lines.reduce((most, cells) => Math.max(most, at(cells, column).length), 0));
  const pad = (cell: string, column: number) => cell[column < by.length ? 'padEnd' : 'padStart'](widths[column] ?? 0);
  return lines.map((cells) => cells.map(pad).join('  ').trimEnd());
}

function notesOn({ unwatched, upcoming, tripsExtra, tripsDeleted, tripsWithoutVisits }: Row): string[] {
  const note = (amount: number | null, noun: string, text: string) =>
    amount ? `${text}: ${counted(amount, noun)}.` : [];
  return [
    note(tripsWithoutVisits, 'trip', 'Named by a feed, but seen at no stop'),
    note(unwatched, 'visit', 'Not counted, as planned while no feed was being recorded'),
    note(upcoming, 'visit', 'Not counted, as still to come'),
    note(tripsDeleted, 'trip', 'Not counted, as deleted by the feed'),
    note(tripsExtra, 'trip', 'Not judged, as seen but not in the timetable'),
  ].flat();
}

export function screenOf(report: { network: string; timeZone: string; by: Facet[]; rows: Row[]; total: Row }): string {
  const { network, timeZone, by, rows, total } = report;
  const dates =
    total.from === total.to
      ? `on ${total.from}`
      : `from ${total.from} to ${total.to}, ${counted(total.days, 'day')} with data`;
  const title = `Punctuality of ${network} ${dates} (${timeZone})`;
  const reason = REASONS[total.status];
  const seen = `${counted(total.tripsExtra, 'trip')} seen, and ${number(total.tripsCancelled)} cancelled.`;
  if (reason) return [title, reason, ...(total.status === 'no-data' ? [] : [seen]), ''].join('\n');

  const stops = total.stops === 'all' ? 'every stop with a planned time' : 'timepoints';
  const limits = `On time is from ${duration(total.earlyLimit)} early to ${duration(total.lateLimit)} late, at ${stops}.`;
  const judged = rows.filter(({ status }) => !REASONS[status]);
  return `${[title, limits, '', ...tableOf(by, judged, total), '', ...notesOn(total)].join('\n').trimEnd()}\n`;
}
