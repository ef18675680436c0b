import { InputError } from '@linepulse/base';
import { excerpt } from '../findings.ts';
import { parseHeaderLine } from './csv.ts';

const MAX_TITLE_LINES = 100;

export interface Header {
  /** As GTFS spells them. */
  columns: string[];
  delimiter: string;
}

/** Each is a column, or some of which one will do. */
export type RequiredColumns = readonly (string | readonly string[])[];

/** The header is the first line that names the required columns. Titles and `sep=` lines come before it. */
export class HeaderSearch {
  #linesSeen = 0;
  #nearest: { line: string; missing: readonly string[] } | null = null;

  constructor(
    private readonly file: string,
    private readonly required: RequiredColumns,
  ) {}

  /** Returns the header and the lines after it, if it is among `lines`. */
  find(lines: string): { header: Header; rest: string } | null {
    for (const { 0: line, index } of lines.matchAll(/[^\n]+/g)) {
      if (!/[^\s,;"]/.test(line)) continue;
      const { cells, delimiter } = parseHeaderLine(line);
      const columns = cells.map(columnName);
      const missing = this.required
        .map((choice) => [choice].flat())
        .flatMap((choice) => (choice.some((column) => columns.includes(column)) ? [] : choice.slice(0, 1)));
      if (missing.length === 0) return { header: { columns, delimiter }, rest: lines.slice(index + line.length) };
      if (!this.#nearest || missing.length < this.#nearest.missing.length) this.#nearest = { line, missing };
      if (++this.#linesSeen > MAX_TITLE_LINES) this.refuseUnlessEmpty();
    }
    return null;
  }

  refuseUnlessEmpty(): void {
    if (!this.#nearest) return;
    const { line, missing } = this.#nearest;
    if (line.includes('\0')) {
      const message = `${this.file} is not UTF-8 text. It may be UTF-16, or a workbook.`;
      throw new InputError('timetable-encoding', message, 'Save it as "CSV UTF-8".');
    }
    throw new InputError(
      'timetable-header',
      `${this.file} has no ${missing.join(' or ')} column. The nearest to a header is: ${excerpt(line)}`,
      'Start the file with a row of GTFS column names, separated by commas.',
    );
  }
}

const columnName = (cell: string) => (cell.toLowerCase().match(/[^\s"_-]+/g) ?? []).join('_');
