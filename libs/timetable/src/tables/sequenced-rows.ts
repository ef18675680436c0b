import { at } from '@linepulse/model';

const BLOCK_ROWS = 4096;
const PREVIOUS = 0;
const SEQUENCE = 1;
const FIRST_VALUE = 2;

/**
 * Stop times or shape points, which come in any order and by the million. Each is a few integers in a
 * shared block, linked to the row before it in its trip or shape, so the table as a whole is never sorted.
 */
export class SequencedRows {
  count = 0;
  readonly #blocks: Int32Array[] = [];
  readonly #lastOfGroup: Int32Array;
  readonly #width: number;

  constructor(groupCount: number, valuesPerRow: number) {
    this.#lastOfGroup = new Int32Array(groupCount).fill(-1);
    this.#width = FIRST_VALUE + valuesPerRow;
  }

  add(group: number, sequence: number, values: readonly number[]): void {
    const offset = (this.count % BLOCK_ROWS) * this.#width;
    if (offset === 0) this.#blocks.push(new Int32Array(BLOCK_ROWS * this.#width));
    const block = at(this.#blocks, this.#blocks.length - 1);
    block[offset + PREVIOUS] = at(this.#lastOfGroup, group);
    block[offset + SEQUENCE] = sequence;
    for (let index = 0; index < values.length; index++) block[offset + FIRST_VALUE + index] = values[index] ?? 0;
    this.#lastOfGroup[group] = this.count++;
  }

  /** A group's rows by sequence. Of those that share a sequence, the first in the file is kept. */
  inOrder(group: number, onRepeat: () => void): number[] {
    const rows: number[] = [];
    for (let row = at(this.#lastOfGroup, group); row >= 0; row = this.#field(row, PREVIOUS)) rows.push(row);
    rows.sort((a, b) => this.sequence(a) - this.sequence(b) || a - b);
    return rows.filter((row, index) => {
      const repeats = index > 0 && this.sequence(row) === this.sequence(at(rows, index - 1));
      if (repeats) onRepeat();
      return !repeats;
    });
  }

  sequence(row: number): number {
    return this.#field(row, SEQUENCE) >>> 0;
  }

  value(row: number, index: number): number {
    return this.#field(row, FIRST_VALUE + index);
  }

  #field(row: number, field: number): number {
    return this.#blocks[Math.floor(row / BLOCK_ROWS)]?.[(row % BLOCK_ROWS) * this.#width + field] ?? -1;
  }
}
