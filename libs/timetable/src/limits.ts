import { InputError } from '@linepulse/base';

const MB = 1_000_000;
const GB = 1_000 * MB;

/** Each is well above the largest national timetables. */
export const TIMETABLE_LIMITS = {
  zipBytes: 2 * GB,
  unpackedBytes: 16 * GB,
  files: 10_000,
  rowLength: MB,
  idLength: 512,
  /** In a table, beyond two for each row. A spreadsheet may write out its million empty rows. */
  blankLines: 1_100_000,
  rows: { stop_times: 200_000_000, shapes: 200_000_000, calendar_dates: 30_000_000, other: 8_000_000 },
} as const;

const ROW_LIMITS = new Map(Object.entries(TIMETABLE_LIMITS.rows));

export const maxRows = (table: string): number => ROW_LIMITS.get(table) ?? TIMETABLE_LIMITS.rows.other;

export function tooLarge(subject: string, limit: number, unit: string): InputError {
  return new InputError(
    'timetable-too-large',
    `${subject} is past the limit of ${limit.toLocaleString('en-US')} ${unit}.`,
    'Check that this is the right file, or cut the timetable down to the agencies that you follow.',
  );
}
