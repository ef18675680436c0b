// Fields lie one after another, without names, as cells: a byte that says what a cell is, and whatever more that takes.
// Values that repeat, and those that no cell can hold, are in a JSON list, and their cells point into it. The bytes are
// the cells, that list, and in four more its length. msgpackr's records, whole or streamed, take 35 to 40 ms more for a
// national snapshot and its changes, which is about 12 % of the `national` benchmark.

/** A first byte below `near` is a whole number itself, and one from there up to `far` is a place in the list. */
enum Cell {
  near = 120,
  far = 247,
  int16,
  int32,
  millionths,
  double,
  text,
  /** The start of the last text, as a trip's id is of its key, and most stations are of their stop. */
  startOfText,
  bytes,
  longText,
}
/** From about here, Node copies a text faster than a loop does. */
const LONG_TEXT = 48;
/** V8 copies a shorter piece of a string. A longer one would keep the whole alive. */
const COPIED_BELOW = 13;
const TEXT_BYTES = 4096;
const PART_BYTES = 2 ** 18;
/** What the first places mean. They are not in the list, as JSON has no `undefined`. */
const CONSTANTS: unknown[] = [null, undefined, false, true];

const viewOf = ({ buffer, byteOffset, length }: Buffer) => new DataView(buffer, byteOffset, length);

export class CellWriter {
  #bytes: Buffer = Buffer.allocUnsafe(512);
  #view = viewOf(this.#bytes);
  #length = 0;
  /** What comes before `#bytes`. It is copied once, at the end. */
  readonly #parts: Buffer[] = [];
  readonly #lastText = { start: 0, length: 0 };
  readonly #values = [...CONSTANTS];
  readonly #places = new Map<unknown, number>();

  /** Takes anything that survives JSON. */
  put(value: unknown): this {
    if (typeof value === 'number') return this.#putNumber(value);
    if (value === null) return this.#putPlace(0);
    if (value === undefined) return this.#putPlace(1);
    if (typeof value === 'boolean') return this.#putPlace(value ? 3 : 2);
    let place = this.#places.get(value);
    if (place === undefined) {
      place = this.#values.push(value) - 1;
      this.#places.set(value, place);
    }
    return this.#putPlace(place);
  }

  /** For an id of which there are thousands. Spelling it out again costs less than looking for an earlier copy. */
  putId(id: string | null | undefined): this {
    if (typeof id !== 'string') return this.put(id);
    if (id.length >= LONG_TEXT) return this.#putLongText(id);
    const start = this.#begin(Cell.text, 1 + id.length) + 1;
    const bytes = this.#bytes;
    const lastStart = this.#lastText.start;
    bytes[start - 1] = id.length;
    let allBits = 0;
    let isStartOfLast = id.length <= this.#lastText.length;
    for (let index = 0; index < id.length; index++) {
      const code = id.charCodeAt(index);
      bytes[start + index] = code;
      allBits |= code;
      isStartOfLast &&= bytes[lastStart + index] === code;
    }
    if (allBits > 0xff) {
      this.#length = start - 2;
      return this.put(id);
    }
    if (isStartOfLast) {
      bytes[start - 2] = Cell.startOfText;
      this.#length = start;
    } else {
      this.#lastText.start = start;
      this.#lastText.length = id.length;
    }
    return this;
  }

  /** @param parts they must not change any more */
  putBytes(parts: Buffer[]): this {
    const start = this.#begin(Cell.bytes, 4);
    this.#view.setUint32(
      start,
      parts.reduce((sum, { length }) => sum + length, 0),
      true,
    );
    this.#beginPart(this.#bytes.subarray(this.#length));
    this.#parts.push(...parts);
    return this;
  }

  toParts(): Buffer[] {
    const list = Buffer.from(JSON.stringify(this.#values.slice(CONSTANTS.length)));
    const listLength = Buffer.allocUnsafe(4);
    listLength.writeUInt32LE(list.length);
    return [...this.#parts, this.#bytes.subarray(0, this.#length), list, listLength];
  }

  #putLongText(text: string): this {
    const isAscii = Buffer.byteLength(text) === text.length;
    if (!isAscii) return this.put(text);
    const start = this.#begin(Cell.longText, 4 + text.length);
    this.#view.setUint32(start, text.length, true);
    this.#bytes.write(text, start + 4, 'latin1');
    return this;
  }

  #putPlace(place: number): this {
    const isNear = Cell.near + place < Cell.far;
    this.#begin(isNear ? Cell.near + place : Cell.far, 0);
    return isNear ? this : this.#putNumber(place);
  }

  #putNumber(value: number): this {
    if ((value | 0) !== value) return this.#putFraction(value);
    if (value >= 0 && value < Cell.near) this.#begin(value, 0);
    else if (value >= -0x8000 && value < 0x8000) {
      const start = this.#begin(Cell.int16, 2);
      this.#view.setInt16(start, value, true);
    } else {
      const start = this.#begin(Cell.int32, 4);
      this.#view.setInt32(start, value, true);
    }
    return this;
  }

  #putFraction(value: number): this {
    const millionths = Math.round(value * 1e6) | 0;
    const isExact = millionths / 1e6 === value;
    const start = isExact ? this.#begin(Cell.millionths, 4) : this.#begin(Cell.double, 8);
    if (isExact) this.#view.setInt32(start, millionths, true);
    else this.#view.setFloat64(start, value, true);
    return this;
  }

  /** Adds a cell, and gives the place of the bytes that follow its first. */
  #begin(firstByte: number, moreBytes: number): number {
    if (this.#length + moreBytes >= this.#bytes.length) this.#grow(moreBytes);
    this.#bytes[this.#length] = firstByte;
    this.#length += 1 + moreBytes;
    return this.#length - moreBytes;
  }

  #grow(moreBytes: number): void {
    this.#beginPart(Buffer.allocUnsafe(moreBytes + Math.min(512 + 2 * this.#bytes.length, PART_BYTES)));
  }

  #beginPart(bytes: Buffer): void {
    this.#parts.push(this.#bytes.subarray(0, this.#length));
    this.#bytes = bytes;
    this.#view = viewOf(bytes);
    this.#length = 0;
    this.#lastText.length = -1;
  }
}

export class CellReader {
  readonly #view: DataView;
  readonly #values: unknown[];
  /** Some of the bytes as text. Cutting ids from it, not decoding each, saves 8 of those milliseconds. */
  #text = '';
  #textStart = 0;
  #lastText = '';
  #offset = 0;

  constructor(private readonly bytes: Buffer) {
    const listEnd = bytes.length - 4;
    this.#view = viewOf(bytes);
    this.#values = CONSTANTS.concat(JSON.parse(bytes.toString('utf8', listEnd - bytes.readUInt32LE(listEnd), listEnd)));
  }

  /** The next value, which is of the type that was put in its place. */
  take<Value>(): Value {
    const firstByte = this.#view.getUint8(this.#offset++);
    if (firstByte < Cell.near) return firstByte as Value;
    return (firstByte < Cell.far ? this.#values[firstByte - Cell.near] : this.#takeRest(firstByte)) as Value;
  }

  takeList<Item>(read: (cells: CellReader) => Item): Item[] {
    const items = new Array<Item>(this.take<number>());
    for (let index = 0; index < items.length; index++) items[index] = read(this);
    return items;
  }

  #takeRest(firstByte: number): unknown {
    const view = this.#view;
    if (firstByte === Cell.text) {
      this.#lastText = this.#takeText(view.getUint8(this.#offset++));
      return this.#lastText;
    }
    if (firstByte === Cell.startOfText) return this.#lastText.slice(0, view.getUint8(this.#offset++));
    if (firstByte === Cell.int32) return view.getInt32(this.#pass(4), true);
    if (firstByte === Cell.int16) return view.getInt16(this.#pass(2), true);
    if (firstByte === Cell.far) return this.#values[this.take<number>()];
    if (firstByte === Cell.millionths) return view.getInt32(this.#pass(4), true) / 1e6;
    if (firstByte === Cell.double) return view.getFloat64(this.#pass(8), true);
    const start = this.#pass(view.getUint32(this.#pass(4), true));
    if (firstByte === Cell.longText) return this.bytes.toString('latin1', start, this.#offset);
    return this.bytes.subarray(start, this.#offset);
  }

  #takeText(length: number): string {
    const start = this.#pass(length);
    if (length >= COPIED_BELOW) return this.bytes.toString('latin1', start, this.#offset);
    if (this.#offset > this.#textStart + this.#text.length) {
      this.#text = this.bytes.toString('latin1', start, start + TEXT_BYTES);
      this.#textStart = start;
    }
    return this.#text.slice(start - this.#textStart, this.#offset - this.#textStart);
  }

  /** Moves on, and gives the place where it stood. */
  #pass(count: number): number {
    this.#offset += count;
    return this.#offset - count;
  }
}
