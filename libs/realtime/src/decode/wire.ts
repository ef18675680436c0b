import { PbfReader } from 'pbf';
import { checkedId } from './values.ts';

export const varintTag = (field: number): number => field << 3;
export const bytesTag = (field: number): number => (field << 3) | 2;

export class Overrun extends Error {
  constructor() {
    super('a field runs past the end of its message');
  }
}

/** A protobuf reader that keeps inside the message it is reading, which `PbfReader` alone does not. */
export class Wire extends PbfReader {
  /** Whether the message that ends at `end` has another field. */
  hasField(end: number): boolean {
    if (this.pos > end) throw new Overrun();
    return this.pos < end;
  }

  /** Reads a field's length, and returns where the field ends. */
  fieldEnd(messageEnd: number): number {
    const end = this.readVarint() + this.pos;
    if (end > messageEnd) throw new Overrun();
    return end;
  }

  readInt32(): number {
    return this.readVarint(true) | 0;
  }

  readUint32(): number {
    return this.readVarint(true) >>> 0;
  }

  readId(messageEnd: number): string | null {
    const start = this.pos;
    this.fieldEnd(messageEnd);
    this.pos = start;
    return checkedId(this.readString());
  }
}
