/**
 * One table of an actor's state. It notes which keys were touched, so that the shell around a pure core stores
 * only those. Values must survive JSON, and one changed in place must be `set` again.
 */
export class Records<Value> {
  readonly #values = new Map<string, Value>();
  #touched = new Set<string>();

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

  /** Puts back a stored value. */
  restore(key: string, value: Value): void {
    this.#values.set(key, value);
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
