import { crc32 } from 'node:zlib';
import { at } from '@linepulse/base';
import { PbfReader, PbfWriter } from 'pbf';

/**
 * Many lists of integers: list `i` is `bytes` from `starts[i]` up to `starts[i + 1]`. Each integer is a varint of
 * its difference from the one `stride` places earlier, which makes most of them one or two bytes long.
 */
export interface PackedLists {
  stride: number;
  starts: Int32Array;
  bytes: Uint8Array;
}

export function listAt({ stride, starts, bytes }: PackedLists, index: number): number[] {
  const reader = new PbfReader(bytes.subarray(at(starts, index), at(starts, index + 1)));
  const list: number[] = [];
  while (reader.pos < reader.length) list.push(reader.readSVarint() + earlier(list, list.length, stride));
  return list;
}

const earlier = (list: readonly number[], index: number, stride: number) =>
  index < stride ? 0 : at(list, index - stride);

/** Packs lists, keeping equal ones once. */
export class ListPacker {
  readonly #writer = new PbfWriter();
  readonly #starts = [0];
  readonly #byChecksum = new Map<number, number>();

  constructor(private readonly stride: number) {}

  /** Returns the list's index. */
  add(list: readonly number[]): number {
    for (const [index, value] of list.entries()) this.#writer.writeSVarint(value - earlier(list, index, this.stride));
    const added = this.#starts.push(this.#writer.pos) - 2;
    const checksum = crc32(this.#bytesOf(added)) | 0;
    const known = this.#byChecksum.get(checksum);
    if (known !== undefined && Buffer.compare(this.#bytesOf(known), this.#bytesOf(added)) === 0) {
      this.#starts.pop();
      this.#writer.pos = at(this.#starts, added);
      return known;
    }
    this.#byChecksum.set(checksum, added);
    return added;
  }

  finish(): PackedLists {
    return { stride: this.stride, starts: Int32Array.from(this.#starts), bytes: this.#writer.finish() };
  }

  #bytesOf(index: number): Uint8Array {
    return this.#writer.buf.subarray(at(this.#starts, index), at(this.#starts, index + 1));
  }
}
