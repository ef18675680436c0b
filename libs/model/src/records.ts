/** A shorter form in which a table's values are stored, such as an array in place of an object. */
export interface Packing<Value, Packed = unknown> {
  pack(value: Value): Packed;
  unpack(packed: Packed, key: string): Value;
}

/**
 * One table of an actor's state. It notes which keys were touched, so that the shell around a pure core stores
 * only those. Values must survive JSON, and one changed in place must be `set` again.
 */
export class Records<Value> {
  readonly #values = new Map<string, Value>();
  #touched = new Set<string>();

  /** @param packing for a table that has thousands of records written at a time */
  constructor(private readonly packing?: Packing<Value>) {}

  get size(): number {
    return this.#values.size;
  }

  get(key: string): Value | undefined {
    return this.#values.get(key);
  }

  set(key: string, value: Value): void {
    this.#values.set(key, value);
    this.#touched.add(key);
  }

  delete(key: string): void {
    if (this.#values.delete(key)) this.#touched.add(key);
  }

  /** In no particular order: a table read back from storage has lost its order of insertion. */
  [Symbol.iterator](): IterableIterator<[string, Value]> {
    return this.#values.entries();
  }

  /** The text to store for a record; undefined if there is no such record. */
  stored(key: string): string | undefined {
    const value = this.#values.get(key);
    return value === undefined ? undefined : JSON.stringify(this.packing ? this.packing.pack(value) : value);
  }

  /** Puts back a stored record. */
  restore(key: string, stored: string): void {
    const parsed = JSON.parse(stored);
    this.#values.set(key, this.packing ? this.packing.unpack(parsed, key) : parsed);
  }

  /** The keys set or deleted since the last call. */
  takeTouched(): Set<string> {
    const touched = this.#touched;
    this.#touched = new Set();
    return touched;
  }
}

/** An actor's whole state, by table name. */
export type Tables = Record<string, Records<unknown>>;
