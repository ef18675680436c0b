import type { Findings, RowProblem } from '../findings.ts';
import { TIMETABLE_LIMITS, tooLarge } from '../limits.ts';

/** The current row of a table, by column name. A blank value is absent. */
export class Row {
  cells: readonly string[] = [];
  readonly #columns: Map<string, number>;

  constructor(
    readonly file: string,
    header: readonly string[],
    private readonly findings: Findings,
  ) {
    this.#columns = new Map(header.map((name) => [name, header.indexOf(name)]));
  }

  hasColumn(column: string): boolean {
    return this.#columns.has(column);
  }

  text(column: string): string | null {
    const index = this.#columns.get(column);
    return index === undefined ? null : this.cells[index]?.trim() || null;
  }

  id(column: string): string | null {
    const id = this.text(column);
    if (id !== null && id.length > TIMETABLE_LIMITS.idLength) {
      throw tooLarge(`A ${column} in ${this.file}`, TIMETABLE_LIMITS.idLength, 'characters');
    }
    return id;
  }

  number(column: string): number | null {
    const text = this.text(column);
    const value = text === null ? Number.NaN : Number(text);
    return Number.isFinite(value) ? value : null;
  }

  /** Zero or more, and within the 32 bits that GTFS-Realtime has for a stop sequence. */
  integer(column: string): number | null {
    const value = this.number(column);
    return value !== null && value === value >>> 0 ? value : null;
  }

  flag(column: string): boolean | null {
    const value = this.number(column);
    return value === 1 || value === 0 ? value === 1 : null;
  }

  /** Counts this row as left out because of its value in `column`. */
  skip(problem: RowProblem, column: string): void {
    const value = this.text(column);
    this.findings.skippedRow(this.file, column, value === null ? 'missing' : problem, value);
  }
}
