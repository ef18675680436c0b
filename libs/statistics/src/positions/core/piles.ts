const NONE = -1;
const LINK_BYTES = 4;
const FIRST_RECORDS = 64;

/**
 * Records of one size that come in any order and leave pile by pile. They lie in one buffer, each with the place of the
 * one below it. As objects, the positions of a busy shard's step would cost the garbage collector more than all else.
 */
export class Piles {
  #bytes: Uint8Array;
  #view: DataView;
  #length = 0;
  readonly #tops: number[] = [];
  readonly #counts: number[] = [];

  constructor(private readonly recordBytes: number) {
    this.#bytes = new Uint8Array(FIRST_RECORDS * (LINK_BYTES + recordBytes));
    this.#view = new DataView(this.#bytes.buffer);
  }

  /** Begins a pile, and gives its number. They count from 0. */
  open(): number {
    this.#tops.push(NONE);
    return this.#counts.push(0) - 1;
  }

  add<Item>(pile: number, item: Item, write: (view: DataView, offset: number, item: Item) => void): void {
    if (this.#length === this.#bytes.length) this.#grow();
    this.#view.setInt32(this.#length, this.#tops[pile] ?? NONE);
    write(this.#view, this.#length + LINK_BYTES, item);
    this.#tops[pile] = this.#length;
    this.#counts[pile] = (this.#counts[pile] ?? 0) + 1;
    this.#length += LINK_BYTES + this.recordBytes;
  }

  /** Its records, the last first. */
  bytesOf(pile: number): Buffer {
    const { recordBytes } = this;
    const [from, to] = [this.#bytes, Buffer.allocUnsafe((this.#counts[pile] ?? 0) * recordBytes)];
    let length = 0;
    for (let place = this.#tops[pile] ?? NONE; place !== NONE; place = this.#view.getInt32(place)) {
      // For so few bytes, a call to copy them costs more.
      for (let index = 0; index < recordBytes; index++) to[length++] = from[place + LINK_BYTES + index] ?? 0;
    }
    return to;
  }

  #grow(): void {
    const larger = new Uint8Array(2 * this.#bytes.length);
    larger.set(this.#bytes);
    this.#bytes = larger;
    this.#view = new DataView(larger.buffer);
  }
}
