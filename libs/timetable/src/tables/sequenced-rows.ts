import { at } from '@linepulse/base';
import { PbfReader, PbfWriter } from 'pbf';

const BLOCK_BYTES = 64 * 1024;
const MAX_VARINT_BYTES = 10;

type SequencedRow = [sequence: number, ...values: number[]];

/**
 * Stop times or shape points, which come in any order and by the million. Each is a few varints in a shared block,
 * with the distance back to the last row of its trip or shape, so the table as a whole is never sorted.
 */
export class SequencedRows<Row extends SequencedRow> {
  readonly #blocks: PbfReader[] = [];
  /** Where each group's latest row starts, counted through all the blocks; -1 if it has none. */
  readonly #latestOfGroup: Float64Array;
  #writer = this.#newBlock();

  constructor(
    groupCount: number,
    private readonly rowLength: Row['length'],
  ) {
    this.#latestOfGroup = new Float64Array(groupCount).fill(-1);
  }

  add(group: number, row: Row): void {
    if (this.#writer.pos + (1 + row.length) * MAX_VARINT_BYTES > BLOCK_BYTES) this.#writer = this.#newBlock();
    const position = (this.#blocks.length - 1) * BLOCK_BYTES + this.#writer.pos;
    this.#writer.writeVarint(position - at(this.#latestOfGroup, group));
    for (const value of row) this.#writer.writeSVarint(value);
    this.#latestOfGroup[group] = position;
  }

  /** A group's rows by sequence. Of those that share a sequence, the first in the file is kept. */
  inOrder(group: number, onRepeat: () => void): Row[] {
    const rows: Row[] = [];
    for (let position = at(this.#latestOfGroup, group); position >= 0; ) {
      const block = at(this.#blocks, Math.floor(position / BLOCK_BYTES));
      block.pos = position % BLOCK_BYTES;
      position -= block.readVarint();
      const row: number[] = [];
      while (row.length < this.rowLength) row.push(block.readSVarint());
      rows.push(row as Row);
    }
    rows.reverse().sort((a, b) => a[0] - b[0]);
    return rows.filter((row, index) => {
      const repeats = index > 0 && row[0] === at(rows, index - 1)[0];
      if (repeats) onRepeat();
      return !repeats;
    });
  }

  #newBlock(): PbfWriter {
    const bytes = new Uint8Array(BLOCK_BYTES);
    this.#blocks.push(new PbfReader(bytes));
    return new PbfWriter(bytes);
  }
}
