import { getOrCreate } from './collections.ts';
import { type Packing, reshape } from './packing.ts';

const LARGE_TABLE = 500;

/** Under this key, a stored table of packed records says which fields they have. No id holds a NUL. */
export const SHAPE_KEY = '\0shape';

/**
 * One table of an actor's state. It notes which keys were touched, so that the shell around a pure core stores
 * only those. Values must survive JSON or have a packing, and one changed in place must be touched.
 */
export class Records<Value> {
  readonly #values = new Map<string, Value>();
  #touched = new Set<string>();
  /** Once most records of a large table are touched, storing all costs less than noting each change. */
  #isAllTouched = false;

  /** Counts up with every change, so that what was worked out from the table can be kept until then. */
  revision = 0;

  /** @param packing for a table that has thousands of records written at a time */
  constructor(private readonly packing?: Packing<Value>) {}

  get size(): number {
    return this.#values.size;
  }

  get(key: string): Value | undefined {
    return this.#values.get(key);
  }

  set(key: string, value: Value): void {
    this.hold(key, value);
    this.touch(key);
  }

  /** Has a record stored again that was changed in place. */
  touch(key: string): void {
    this.revision++;
    if (this.#isAllTouched) return;
    this.#isAllTouched = this.#touched.add(key).size > Math.max(LARGE_TABLE, 0.75 * this.size);
  }

  delete(key: string): void {
    if (!this.#values.delete(key)) return;
    this.revision++;
    this.#touched.add(key);
  }

  /** In no particular order: a table read back from storage has lost its order of insertion. */
  [Symbol.iterator](): IterableIterator<[string, Value]> {
    return this.#values.entries();
  }

  /** The text to store for a record; undefined if there is no such record. */
  stored(key: string): string | undefined {
    if (key === SHAPE_KEY) return this.size > 0 ? JSON.stringify(this.packing?.shape) : undefined;
    const value = this.#values.get(key);
    return value === undefined ? undefined : JSON.stringify(this.packing ? this.packing.pack(value) : value);
  }

  /** The whole table as it is stored. */
  storedTable(): [key: string, stored: string][] {
    return [SHAPE_KEY, ...this.#values.keys()].flatMap((key) => {
      const stored = this.stored(key);
      return stored === undefined ? [] : [[key, stored]];
    });
  }

  /** Puts back a stored table. One that had other fields counts as touched, so that it is stored anew as a whole. */
  restore(table: Record<string, string>): void {
    const [from, to] = [JSON.parse(table[SHAPE_KEY] ?? '0'), this.packing?.shape ?? 0];
    const isOutdated = JSON.stringify(from) !== JSON.stringify(to);
    for (const [key, stored] of Object.entries(table)) {
      if (key === SHAPE_KEY) continue;
      const packed = isOutdated ? reshape(JSON.parse(stored), from, to) : JSON.parse(stored);
      this.hold(key, this.packing ? this.packing.unpack(packed, key) : packed);
      if (isOutdated) this.#touched.add(key);
    }
  }

  /** The keys set, touched or deleted since the last call, and maybe others. */
  takeTouched(): Set<string> {
    const touched = this.#touched;
    if (this.#isAllTouched) for (const key of this.#values.keys()) touched.add(key);
    if (touched.size > 0 && this.packing?.shape) touched.add(SHAPE_KEY);
    this.#touched = new Set();
    this.#isAllTouched = false;
    return touched;
  }

  protected hold(key: string, value: Value): void {
    this.#values.set(key, value);
  }
}

/** A table that a network's feeds share. Each can go through its own records, however many the others have. */
export class SharedRecords<Value> extends Records<Value> {
  readonly #keysOfFeed = new Map<string, Set<string>>();

  constructor(
    private readonly feedsOf: (value: Value) => string[],
    packing?: Packing<Value>,
  ) {
    super(packing);
  }

  /** In no particular order. */
  ofFeed(feed: string): [string, Value][] {
    const keys = this.#keysOfFeed.get(feed) ?? new Set();
    const records: [string, Value][] = [];
    for (const key of keys) {
      const value = this.get(key);
      if (value !== undefined && this.feedsOf(value).includes(feed)) records.push([key, value]);
      else keys.delete(key);
    }
    return records;
  }

  protected override hold(key: string, value: Value): void {
    super.hold(key, value);
    for (const feed of this.feedsOf(value)) getOrCreate(this.#keysOfFeed, feed, () => new Set()).add(key);
  }
}

/** An actor's whole state, by table name. */
export type Tables = Record<string, Records<unknown>>;
