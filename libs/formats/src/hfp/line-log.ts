import { at } from '@linepulse/base';
import { HFP_LIMITS } from './limits.ts';
import type { RawMessage } from './lines.ts';

const [LINE_FEED, RETURN, SPACE] = [0x0a, 0x0d, 0x20];
/** Enough of any body to tell that it is too long: a character takes four bytes at most. */
export const MAX_BODY_BYTES = 4 * HFP_LIMITS.bodyLength + 1;
const FIRST_BYTES = 4096;

/**
 * Messages as the lines of an `.hfp` file. They wait as bytes, which the garbage collector need not copy and the
 * archive takes as they are.
 */
export class LineLog implements Iterable<RawMessage> {
  #bytes: Buffer;
  #length = 0;
  readonly #times: number[] = [];
  /** For each message, where its topic starts, where its body starts, and where its line ends. */
  readonly #marks: number[] = [];
  /** Many messages come in one millisecond, and spelling out a time is slow. */
  #spelledTime = '';

  constructor(expectedBytes = 0) {
    this.#bytes = Buffer.allocUnsafe(FIRST_BYTES + expectedBytes);
  }

  get count(): number {
    return this.#times.length;
  }

  get byteLength(): number {
    return this.#length;
  }

  /** Of its first message and its last. */
  get receivedAtMs(): [first: number, last: number] {
    return [at(this.#times, 0), at(this.#times, this.count - 1)];
  }

  add(receivedAtMs: number, topic: string, payload: Buffer): void {
    const body = payload.length > MAX_BODY_BYTES ? payload.subarray(0, MAX_BODY_BYTES) : payload;
    if (receivedAtMs !== this.#times.at(-1)) this.#spelledTime = new Date(receivedAtMs).toISOString();
    const head = `${this.#spelledTime} ${topic} `;
    this.#reserve(3 * head.length + body.length + 1);
    const bodyStart = this.#length + this.#bytes.write(head, this.#length);
    this.#bytes.set(body, bodyStart);
    this.#times.push(receivedAtMs);
    this.#marks.push(this.#length + this.#spelledTime.length + 1, bodyStart, bodyStart + body.length);
    this.#length = bodyStart + body.length + 1;
  }

  /** The file's bytes. A line break inside a message becomes a space. */
  toBytes(): Buffer {
    const bytes = this.#bytes.subarray(0, this.#length);
    for (const lineBreak of [LINE_FEED, RETURN]) {
      for (let place = bytes.indexOf(lineBreak); place >= 0; place = bytes.indexOf(lineBreak, place)) {
        bytes[place] = SPACE;
      }
    }
    for (let index = 0; index < this.count; index++) bytes[at(this.#marks, 3 * index + 2)] = LINE_FEED;
    return bytes;
  }

  *[Symbol.iterator](): Iterator<RawMessage> {
    const marks = this.#marks;
    for (let index = 0; index < this.count; index++) {
      const bodyStart = at(marks, 3 * index + 1);
      yield {
        receivedAtMs: at(this.#times, index),
        topic: this.#bytes.toString('utf8', at(marks, 3 * index), bodyStart - 1),
        body: this.#bytes.toString('utf8', bodyStart, at(marks, 3 * index + 2)),
      };
    }
  }

  #reserve(count: number): void {
    if (this.#length + count <= this.#bytes.length) return;
    const larger = Buffer.allocUnsafe(2 * this.#length + count);
    this.#bytes.copy(larger, 0, 0, this.#length);
    this.#bytes = larger;
  }
}
