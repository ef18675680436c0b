import { type Finding, getOrCreate } from '@linepulse/model';

const MAX_EXAMPLE_LENGTH = 80;

export type RowProblem = 'missing' | 'repeated' | 'unknown' | 'unreadable';

/** Text from a file, made fit to show inside a message. */
export const excerpt = (text: string): string => text.slice(0, MAX_EXAMPLE_LENGTH).replace(/\p{Cc}/gu, '?');

/** Counts what was wrong but did not stop the import, keeping the first example of each kind. */
export class Findings {
  readonly #byMessage = new Map<string, Finding>();

  add(code: string, message: string, example: string | null = null): void {
    const first = () => ({ code, message, count: 0, example: example && excerpt(example) });
    getOrCreate(this.#byMessage, message, first).count++;
  }

  skippedRow(file: string, column: string, problem: RowProblem, example: string | null): void {
    this.add('skipped-rows', `${file}: rows were skipped because their ${column} is ${problem}.`, example);
  }

  list(): Finding[] {
    return [...this.#byMessage.values()];
  }
}
