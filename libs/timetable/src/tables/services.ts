import { at, getOrCreate } from '@linepulse/base';
import type { Service } from '../content.ts';
import { DATE_ADVICE, parseDates } from '../files/dates.ts';
import type { TableReader } from '../files/table-reader.ts';
import { Numbering } from '../numbering.ts';

const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const ADDED = 1;
const REMOVED = 2;

export const emptyService = (id: string): Service => ({ id, period: null, added: [], removed: [] });

export async function readServices(reader: TableReader): Promise<Service[]> {
  const services = new Map<string, Service>();
  const serviceOf = (id: string) => getOrCreate(services, id, () => emptyService(id));
  await readPeriods(reader, serviceOf);
  await readExceptions(reader, serviceOf);
  return [...services.values()];
}

async function readPeriods(reader: TableReader, serviceOf: (id: string) => Service): Promise<void> {
  const file = 'calendar.txt';
  const texts = new Numbering();
  const rows = new Map<string, { first: number; last: number; weekdays: boolean[] }>();
  const rowCount = await reader.read('calendar', ['service_id', ...WEEKDAYS, 'start_date', 'end_date'], (row) => {
    const [id, start, end] = [row.id('service_id'), row.text('start_date'), row.text('end_date')];
    if (id === null || rows.has(id)) return row.skip('repeated', 'service_id');
    if (start === null || end === null) return row.skip('missing', start === null ? 'start_date' : 'end_date');
    const unreadable = WEEKDAYS.find((day) => row.text(day) !== null && row.flag(day) === null);
    if (unreadable) return row.skip('unreadable', unreadable);
    rows.set(id, { first: texts.add(start), last: texts.add(end), weekdays: WEEKDAYS.map((day) => !!row.flag(day)) });
  });

  const dateAt = datesOf(texts, file, reader);
  for (const [id, row] of rows) {
    const first = dateAt(row.first, 'start_date');
    const last = first && dateAt(row.last, 'end_date');
    if (first && last) serviceOf(id).period = { first, last, weekdays: row.weekdays };
  }
  reader.findings.refuseIfMostlyUnreadable(file, rowCount, `${DATE_ADVICE} Write 1 or 0 under each weekday.`);
}

async function readExceptions(reader: TableReader, serviceOf: (id: string) => Service): Promise<void> {
  const file = 'calendar_dates.txt';
  const texts = new Numbering();
  // There can be millions of rows, so each is one number: twice its date's index, plus one if it removes.
  const rows = new Map<string, number[]>();
  const rowCount = await reader.read('calendar_dates', ['service_id', 'date', 'exception_type'], (row) => {
    const [id, date, type] = [row.id('service_id'), row.text('date'), row.integer('exception_type')];
    if (id === null || date === null) return row.skip('missing', id === null ? 'service_id' : 'date');
    if (type !== ADDED && type !== REMOVED) return row.skip('unreadable', 'exception_type');
    getOrCreate(rows, id, () => []).push(2 * texts.add(date) + Number(type === REMOVED));
  });

  const dateAt = datesOf(texts, file, reader);
  for (const [id, exceptions] of rows) {
    const seen = new Set<number>();
    for (const exception of exceptions) {
      const date = dateAt(exception >> 1, 'date');
      if (date === null) continue;
      if (seen.has(date)) reader.findings.skippedRow(file, 'date', 'repeated', String(date));
      else serviceOf(id)[exception & 1 ? 'removed' : 'added'].push(date);
      seen.add(date);
    }
  }
  reader.findings.refuseIfMostlyUnreadable(file, rowCount, `${DATE_ADVICE} Write 1 or 2 as the exception_type.`);
}

/** Looks up a date by its index in `texts`, and counts the row as skipped if it is unreadable. */
function datesOf(texts: Numbering, file: string, { findings }: TableReader) {
  const spellings = texts.list();
  const dates = parseDates(spellings, file);
  return (index: number, column: string): number | null => {
    const date = at(dates, index);
    if (date === null) findings.skippedRow(file, column, 'unreadable', at(spellings, index));
    return date;
  };
}
