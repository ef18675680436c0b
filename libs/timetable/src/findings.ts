import { getOrCreate, InputError } from '@linepulse/base';
import type { Finding } from '@linepulse/model';

const MAX_EXAMPLE_LENGTH = 80;

export type RowProblem = 'missing' | 'repeated' | 'unknown' | 'unreadable';

/** Text from a file, made fit to show inside a message. */
export const excerpt = (text: string): string => text.slice(0, MAX_EXAMPLE_LENGTH).replace(/\p{Cc}/gu, '?');

/** Counts what was wrong but did not stop the import, keeping the first example of each kind. */
export class Findings {
  readonly #byMessage = new Map<string, Finding>();
  readonly #unreadable = new Map<string, { count: number; column: string; example: string }>();

  add(code: string, message: string, example: string | null = null): void {
    const first = () => ({ code, message, count: 0, example: example && excerpt(example) });
    getOrCreate(this.#byMessage, message, first).count++;
  }

  skippedRow(file: string, column: string, problem: RowProblem, example: string | null): void {
    this.add('skipped-rows', `${file}: rows were skipped because their ${column} is ${problem}.`, example);
    if (problem === 'unreadable') this.#countUnreadable(file, column, example);
  }

  ignoredValue(file: string, column: string, example: string): void {
    this.add('unreadable-values', `${file}: values of ${column} cannot be read, and were taken as blank.`, example);
    this.#countUnreadable(file, column, example);
  }

  #countUnreadable(file: string, column: string, example: string | null): void {
    getOrCreate(this.#unreadable, file, () => ({ count: 0, column, example: excerpt(example ?? '') })).count++;
  }

  /** A few unreadable values are bad rows. Many are a spelling that we do not know, and no timetable. */
  refuseIfMostlyUnreadable(file: string, rowCount: number, advice: string): void {
    const unreadable = this.#unreadable.get(file);
    if (!unreadable || unreadable.count * 2 <= rowCount) return;
    const message = `${file}: most rows cannot be read, such as one whose ${unreadable.column} is "${unreadable.example}".`;
    throw new InputError('timetable-unreadable-values', message, advice);
  }

  list(): Finding[] {
    return [...this.#byMessage.values()];
  }
}
