import { count, percent } from '@linepulse/base';
import type { COMPARED, Comparison, Facet, PunctualityRow } from '@linepulse/history';
import { counted, duration } from '../words.ts';
import { type Column, NAMES, pointsChange, seconds, tableOf } from './table.ts';

type Row = PunctualityRow & Comparison<(typeof COMPARED.punctuality)[number]>;

const CHANGE: Column<Row> = ['Change', (row) => pointsChange(row.onTimeShareChange)];

const FIGURES: Column<Row>[] = [
  ['On time', (row) => percent(row.onTimeShare)],
  ['Early', (row) => percent(row.earlyShare)],
  ['Late', (row) => percent(row.lateShare)],
  ['Mean delay', (row) => seconds(row.meanDelay)],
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

export function punctualityScreen(by: Facet[], rows: Row[], total: Row): string[] {
  const reason = REASONS[total.status];
  const seen = `${counted(total.tripsExtra, 'trip')} seen, and ${count(total.tripsCancelled)} cancelled.`;
  if (reason) return [reason, ...(total.status === 'no-data' ? [] : [seen])];

  const stops = total.stops === 'all' ? 'every stop with a planned time' : 'timepoints';
  const limits = `On time is from ${duration(total.earlyLimit)} early to ${duration(total.lateLimit)} late, at ${stops}.`;
  const table = tableOf({
    names: by.map((facet) => NAMES[facet]),
    figures: total.comparedFrom ? FIGURES.toSpliced(1, 0, CHANGE) : FIGURES,
    rows: by.length > 0 ? rows.filter(({ status }) => !REASONS[status]) : [],
    total,
    remark: ({ status }) => REMARKS[status] ?? '',
  });
  return [limits, '', ...table, '', ...notesOn(total)];
}
