import type { Codec } from './codec.ts';

// Writing and parsing thousands of objects as JSON costs more than all that is done with them. Here their fields
// lie one after another, without names, as 32-bit cells. A cell is a whole number from 0 up, or else points into
// a JSON list that holds every other value once. A small number with a sign or a fraction, such as a latitude, takes two
// cells instead: a mark, and its millionths. The bytes are the count of cells, the cells, and that list.

const CELL_BYTES = 4;
/** What the first pointers mean. They are not in the list, as JSON has no `undefined`. */
const CONSTANTS: unknown[] = [null, undefined, false, true, 'millionths follow'];
const MILLIONTHS_MARK = ~4;

export class CellWriter {
  #cells = new DataView(new ArrayBuffer(1024));
  #length = CELL_BYTES;
  readonly #values = [...CONSTANTS];
  readonly #pointers = new Map<unknown, number>();

  /** Takes anything that survives JSON. */
  put(value: unknown): this {
    if (typeof value === 'number') return this.#putNumber(value);
    if (value === null) return this.#add(~0);
    if (value === undefined || typeof value === 'boolean') return this.#add(~CONSTANTS.indexOf(value));
    const pointer = this.#pointers.get(value);
    if (pointer !== undefined) return this.#add(pointer);
    this.#pointers.set(value, ~this.#values.length);
    return this.putUnique(value);
  }

  /** Saves looking for an earlier copy of a value that will hardly have one. */
  putUnique(value: NonNullable<unknown> | null): this {
    return this.#add(~(this.#values.push(value) - 1));
  }

  putList<Item>(items: readonly Item[], write: (cells: CellWriter, item: Item) => void): this {
    this.put(items.length);
    for (const item of items) write(this, item);
    return this;
  }

  toBytes(): Buffer {
    this.#cells.setInt32(0, this.#length / CELL_BYTES, true);
    const values = JSON.stringify(this.#values.slice(CONSTANTS.length));
    return Buffer.concat([new Uint8Array(this.#cells.buffer, 0, this.#length), Buffer.from(values)]);
  }

  #putNumber(value: number): this {
    if (value >= 0 && (value | 0) === value) return this.#add(value);
    const millionths = Math.round(value * 1e6) | 0;
    return millionths / 1e6 === value ? this.#add(MILLIONTHS_MARK).#add(millionths) : this.putUnique(value);
  }

  #add(cell: number): this {
    if (this.#length === this.#cells.byteLength) this.#grow();
    this.#cells.setInt32(this.#length, cell, true);
    this.#length += CELL_BYTES;
    return this;
  }

  #grow(): void {
    const larger = new Uint8Array(4 * this.#length);
    larger.set(new Uint8Array(this.#cells.buffer));
    this.#cells = new DataView(larger.buffer);
  }
}

export class CellReader {
  readonly #cells: DataView;
  readonly #values: unknown[];
  #offset = 0;

  constructor(bytes: Buffer) {
    const length = bytes.readInt32LE() * CELL_BYTES;
    this.#cells = new DataView(bytes.buffer, bytes.byteOffset, length);
    this.#values = CONSTANTS.concat(JSON.parse(bytes.toString('utf8', length)));
  }

  /** The next value, which is of the type that was put in its place. */
  take<Value>(): Value {
    const cell = this.#next();
    if (cell >= 0) return cell as Value;
    return (cell === MILLIONTHS_MARK ? this.#next() / 1e6 : this.#values[~cell]) as Value;
  }

  takeList<Item>(read: (cells: CellReader) => Item): Item[] {
    const items = new Array<Item>(this.take<number>());
    for (let index = 0; index < items.length; index++) items[index] = read(this);
    return items;
  }

  #next(): number {
    this.#offset += CELL_BYTES;
    return this.#cells.getInt32(this.#offset, true);
  }
}

/** `read` must take the fields in the order in which `write` puts them. */
export interface Layout<Value> {
  write(cells: CellWriter, value: Value): void;
  read(cells: CellReader): Value;
}

export const inCells = <Value>({ write, read }: Layout<Value>): Codec<Value> => ({
  encode(value) {
    const cells = new CellWriter();
    write(cells, value);
    return cells.toBytes();
  },
  decode: (bytes) => read(new CellReader(bytes)),
});
