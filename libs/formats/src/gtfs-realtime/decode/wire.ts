import { PbfReader } from 'pbf';
import { FEED_LIMITS } from '../limits.ts';
import { checkedId, instant } from './messages.ts';

const GROUP_START = 3;
const GROUP_END = 4;
/** Times in seconds take five bytes and fit 31 bits, until 2038. */
const SECONDS_BYTES = 5;
/** About one trip update. */
const TEXT_BYTES = 1024;

export const varintTag = (field: number): number => field << 3;
export const bytesTag = (field: number): number => (field << 3) | 2;

class Overrun extends Error {
  constructor() {
    super('a field runs past the end of its message');
  }
}

/**
 * A protobuf reader that keeps inside the message it is reading, which `PbfReader` alone does not. It reads integers
 * and ids itself: with pbf's, a snapshot of the `national` benchmark costs over a fifth more in all.
 */
export class Wire extends PbfReader {
  private text = '';
  private textStart = 0;

  constructor(readonly body: Buffer) {
    super(body);
  }

  /** Whether the message that ends at `end` has another field. */
  hasField(end: number): boolean {
    if (this.pos > end) throw new Overrun();
    return this.pos < end;
  }

  /** Reads a field's length, and returns where the field ends. */
  fieldEnd(messageEnd: number): number {
    const end = this.readSmall() + this.pos;
    if (end > messageEnd) throw new Overrun();
    return end;
  }

  /** Steps over a field of any kind. Field 0 does not exist: it is what a file holds before it is written. */
  skipField(tag: number, messageEnd: number): void {
    let openGroups = 0;
    for (let next = tag; ; next = this.readVarint()) {
      if (next < 8) throw new Error('a field has the number 0');
      if ((next & 7) === GROUP_START) openGroups++;
      else if ((next & 7) === GROUP_END && openGroups > 0) openGroups--;
      else this.skip(next);
      if (openGroups === 0) return;
      if (this.pos >= messageEnd) throw new Overrun();
    }
  }

  /** For a tag or a length, which mostly takes one byte. */
  readSmall(): number {
    const byte = this.body[this.pos] ?? 0xff;
    if (byte > 0x7f) return this.readVarint();
    this.pos++;
    return byte;
  }

  /** The low 32 bits of a varint. A negative one takes ten bytes, and the last five say nothing. */
  readInt32(): number {
    const { body } = this;
    let place = this.pos;
    let byte = body[place++] ?? 0xff;
    let value = byte & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7) {
      if (shift === 70) throw new Error('a number is longer than ten bytes');
      byte = body[place++] ?? 0xff;
      if (shift < 32) value |= (byte & 0x7f) << shift;
    }
    this.pos = place;
    return value;
  }

  readUint32(): number {
    return this.readInt32() >>> 0;
  }

  readInstant(): number | null {
    const last = this.body[this.pos + SECONDS_BYTES - 1] ?? 0xff;
    const first = last > 0 && last < 8 ? this.dataView.getInt32(this.pos, true) : 0;
    if ((~first & 0x80808080) !== 0) return instant(this.readVarint(true));
    this.pos += SECONDS_BYTES;
    return (
      (first & 0x7f) | ((first >> 1) & 0x3f80) | ((first >> 2) & 0x1fc000) | ((first >> 3) & 0xfe00000) | (last << 28)
    );
  }

  readId(messageEnd: number): string | null {
    const end = this.fieldEnd(messageEnd);
    const start = this.pos;
    this.pos = end;
    return this.idBetween(start, end);
  }

  /** Steps over an id, and throws where reading it would. */
  passId(end: number): void {
    if (!this.isPlainId(this.pos, end)) this.idBetween(this.pos, end);
    this.pos = end;
  }

  idBetween(start: number, end: number): string | null {
    if (!this.isPlainId(start, end)) return checkedId(this.body.toString('utf8', start, end));
    // Decoding each id by itself would cost more than all the other fields, so they are cut from a stretch of text.
    if (start < this.textStart || end > this.textStart + this.text.length) {
      this.text = this.body.toString('latin1', start, end + TEXT_BYTES);
      this.textStart = start;
    }
    return this.text.slice(start - this.textStart, end - this.textStart);
  }

  spellsInAscii(start: number, end: number, id: string): boolean {
    if (end - start !== id.length || end === start) return false;
    for (let index = 0; index < id.length; index++) {
      const code = id.charCodeAt(index);
      if (code > 0x7f || code !== this.body[start + index]) return false;
    }
    return true;
  }

  private isPlainId(start: number, end: number): boolean {
    if (end === start || end - start > FEED_LIMITS.idLength) return false;
    for (let index = start; index < end; index++) {
      const byte = this.body[index] ?? 0;
      if (byte === 0 || byte > 0x7f) return false;
    }
    return true;
  }
}
