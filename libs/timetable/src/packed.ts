import { at } from '@linepulse/model';
import { TIMETABLE_LIMITS, tooLarge } from './limits.ts';

/** Many lists of integers in two arrays: list `i` is `values` from `starts[i]` up to `starts[i + 1]`. */
export interface PackedLists {
  starts: Int32Array;
  values: Int32Array;
}

export const listAt = ({ starts, values }: PackedLists, index: number): Int32Array =>
  values.subarray(at(starts, index), at(starts, index + 1));

/** Packs lists, keeping equal ones once. */
export class ListPacker {
  readonly #values: Int32Array;
  readonly #starts = [0];
  readonly #byHash = new Map<number, number>();

  /** @param maxValues may be generous: memory that is never written is never taken from the system */
  constructor(maxValues: number) {
    this.#values = new Int32Array(maxValues);
  }

  /** Returns the list's index. */
  add(list: readonly number[]): number {
    const hash = list.reduce((sum, value) => Math.imul(sum ^ (sum >>> 15) ^ value, 0x01000193), list.length);
    const known = this.#byHash.get(hash);
    if (known !== undefined && this.#holds(known, list)) return known;
    const index = this.#starts.length - 1;
    const start = at(this.#starts, index);
    this.#values.set(list, start);
    this.#starts.push(start + list.length);
    this.#byHash.set(hash, index);
    return index;
  }

  #holds(index: number, list: readonly number[]): boolean {
    const start = at(this.#starts, index);
    const length = at(this.#starts, index + 1) - start;
    return length === list.length && list.every((value, offset) => (value | 0) === this.#values[start + offset]);
  }

  finish(): PackedLists {
    return { starts: Int32Array.from(this.#starts), values: this.#values.subarray(0, this.#starts.at(-1)) };
  }
}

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
    this.#indexes.set(text, this.#indexes.size);
    return this.#indexes.size - 1;
  }

  indexOf(text: string | null): number | undefined {
    return text === null ? undefined : this.#indexes.get(text);
  }

  list(): string[] {
    return [...this.#indexes.keys()];
  }
}
