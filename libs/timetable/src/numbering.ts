import { TIMETABLE_LIMITS, tooLarge } from './limits.ts';

/** Numbers distinct texts in order of appearance. */
export class Numbering {
  readonly #indexes = new Map<string, number>();

  constructor(texts: readonly string[] = []) {
    for (const text of texts) this.add(text);
  }

  get size(): number {
    return this.#indexes.size;
  }

  /** Returns the text's index, new or not. */
  add(text: string): number {
    const known = this.#indexes.get(text);
    if (known !== undefined) return known;
    if (this.size === TIMETABLE_LIMITS.rows.other) throw tooLarge('The timetable', this.size, 'distinct ids or names');
    // A cell is a slice of a long text. A copy lets that text go, and is quicker to compare.
    this.#indexes.set(Buffer.from(text).toString(), this.#indexes.size);
    return this.#indexes.size - 1;
  }

  indexOf(text: string | null): number | undefined {
    return text === null ? undefined : this.#indexes.get(text);
  }

  list(): string[] {
    return [...this.#indexes.keys()];
  }
}
