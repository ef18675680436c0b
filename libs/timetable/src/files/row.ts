import { getOrCreate, InputError } from '@linepulse/base';
import { excerpt, type Findings, type RowProblem } from '../findings.ts';
import { TIMETABLE_LIMITS, tooLarge } from '../limits.ts';
import { parseDecimal, parseFlag, parseInteger } from './numbers.ts';

const isFilled = (cell: string) => cell.trim() !== '';

/** The current row of a table, by column name. A blank value is absent. */
export class Row {
  /** Whether it has more values than the header has columns, as an unquoted comma causes. */
  overflows = false;
  #cells: readonly string[] = [];
  #line = 0;
  readonly #positions = new Map<string, number[]>();

  constructor(
    readonly file: string,
    private readonly header: readonly string[],
    private readonly findings: Findings,
  ) {
    for (const [position, column] of header.entries()) getOrCreate(this.#positions, column, () => []).push(position);
  }

  /** Returns false for an empty row, and for the header again, as in files that were joined. */
  moveTo(cells: readonly string[], line: number): boolean {
    if (!cells.some(isFilled) || this.header.every((column, at) => cells[at]?.trim().toLowerCase() === column)) {
      return false;
    }
    this.#cells = cells;
    this.#line = line;
    this.overflows = cells.length > this.header.length && cells.slice(this.header.length).some(isFilled);
    if (this.overflows) {
      this.findings.add(
        'overflowing-rows',
        `${this.file}: rows have more values than there are columns.`,
        cells.join(),
      );
    }
    return true;
  }

  text(column: string): string | null {
    let text: string | null = null;
    for (const position of this.#positions.get(column) ?? []) {
      const value = this.#cells[position]?.trim();
      if (value && text !== null && value !== text) throw this.#twoValues(column, text, value);
      text ??= value || null;
    }
    // ="007" is how people stop a spreadsheet from changing a value.
    return text?.startsWith('="') && text.endsWith('"') ? text.slice(2, -1) || null : text;
  }

  /** For people to read and search for. Ids are never changed so, as a realtime feed must match them. */
  name(column: string): string | null {
    return (
      this.text(column)
        ?.normalize()
        .replace(/[\t\n\u00a0]+/g, ' ') ?? null
    );
  }

  id(column: string): string | null {
    const id = this.text(column);
    if (id !== null && id.length > TIMETABLE_LIMITS.idLength) {
      throw tooLarge(`A ${column} in ${this.file}`, TIMETABLE_LIMITS.idLength, 'characters');
    }
    if (id?.includes('\ufffd')) {
      throw new InputError(
        'timetable-encoding',
        `${this.file}, line ${this.#line}: the ${column} "${excerpt(id)}" has letters that are not UTF-8, so it could not be told from other ids.`,
        'Save the tables as "CSV UTF-8".',
      );
    }
    return id;
  }

  decimal(column: string): number | null {
    return this.#parsed(column, parseDecimal);
  }

  integer(column: string): number | null {
    return this.#parsed(column, parseInteger);
  }

  flag(column: string): boolean | null {
    return this.#parsed(column, parseFlag);
  }

  /** Counts this row as left out because of its value in `column`. */
  skip(problem: RowProblem, column: string): void {
    const value = this.text(column);
    this.findings.skippedRow(this.file, column, value === null ? 'missing' : problem, value);
  }

  #parsed<Value>(column: string, parse: (text: string) => Value | null): Value | null {
    const text = this.text(column);
    return text === null ? null : parse(text);
  }

  #twoValues(column: string, one: string, other: string): InputError {
    const message = `${this.file} has two ${column} columns, which differ: "${excerpt(one)}" and "${excerpt(other)}".`;
    return new InputError('timetable-ambiguous', message, 'Remove one of the columns.');
  }
}
