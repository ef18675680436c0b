import { CellReader, CellWriter } from './cells.ts';

export interface Layout<Value> {
  write?(cells: CellWriter, value: Value): void;
  read(cells: CellReader): Value;
}

/**
 * A long list that is kept as cells, and whose items are made anew at each reading. An object that is soon dropped
 * costs the garbage collector nothing, where it would copy thousands that live as long as their snapshot twice over.
 */
export class PackedList<Item> implements Iterable<Item> {
  #cells: CellWriter | Buffer | undefined;
  #added = 0;
  #removed = new Set<number>();

  constructor(private readonly layout: Layout<Item>) {}

  /** A list that is packed in this layout already is written as it is. */
  static write<Item>(cells: CellWriter, items: Iterable<Item>, layout: Layout<Item>): void {
    const list = items instanceof PackedList && items.layout === layout ? items : new PackedList(layout);
    if (list !== items) for (const item of items) list.add(item);
    const removed = [...list.#removed];
    cells
      .put(list.#added)
      .put(removed)
      .putBytes(list.#cells instanceof CellWriter ? list.#cells.toParts() : [list.#close()]);
  }

  static read<Item>(cells: CellReader, read: Layout<Item>['read']): PackedList<Item> {
    const list = new PackedList({ read });
    list.#added = cells.take();
    list.#removed = new Set(cells.take<number[]>());
    list.#cells = cells.take<Buffer>();
    return list;
  }

  /** Gives the item's place, which stays the same when others are removed. */
  add(item: Item): number {
    this.#cells ??= new CellWriter();
    if (Buffer.isBuffer(this.#cells)) throw new Error('A packed list cannot grow once it has been read');
    this.layout.write?.(this.#cells, item);
    return this.#added++;
  }

  remove(place: number): void {
    this.#removed.add(place);
  }

  *[Symbol.iterator](): Iterator<Item> {
    if (this.#added === 0) return;
    const cells = new CellReader(this.#close());
    for (let place = 0; place < this.#added; place++) {
      const item = this.layout.read(cells);
      if (!this.#removed.has(place)) yield item;
    }
  }

  #close(): Buffer {
    if (this.#cells instanceof CellWriter) this.#cells = Buffer.concat(this.#cells.toParts());
    return this.#cells ?? Buffer.alloc(0);
  }
}
