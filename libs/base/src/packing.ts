// Field names are most of a record's JSON, and every byte is paid for again in the client, in Redis and in its log.
// So values are stored by position, and their names once beside them, as a shape.

/** Which fields a stored value has, in their order. `0` is a value that is stored whole. */
export type Shape =
  | 0
  | { [field: string]: Shape }
  | [kind: 'list' | 'packed' | 'orNull', of: Shape]
  | [kind: 'union', cases: Record<string, Record<string, Shape>>, tag: string];

/** A shorter form in which a value is stored. It survives JSON. */
export interface Packing<Value> {
  shape?: Shape;
  pack(value: Value): unknown;
  /** @param key that of the record which the value is part of */
  unpack(packed: unknown, key: string): Value;
}

/** For a field that JSON holds well as it is. */
export const AS_IS = null;

export type FieldPackings<Value> = {
  [Field in keyof Required<Value>]: Packing<Value[Field]> | (undefined extends Value[Field] ? never : typeof AS_IS);
};

/** An object as the list of its values. The type makes sure that no field is forgotten. */
export function fields<Value extends object>(packings: FieldPackings<Value>): Packing<Value> {
  const listed = Object.entries(packings) as [keyof Value, Packing<unknown> | null][];
  return {
    shape: Object.fromEntries(listed.map(([name, packing]) => [name, packing?.shape ?? 0])),
    pack: (value) => listed.map((field) => (field[1] ? field[1].pack(value[field[0]]) : value[field[0]])),
    unpack(packed, key) {
      const [values, value] = [(packed ?? []) as unknown[], {} as Record<keyof Value, unknown>];
      listed.forEach(([name, packing], index) => {
        value[name] = packing ? packing.unpack(values[index] ?? null, key) : (values[index] ?? null);
      });
      return value as Value;
    },
  };
}

export const listOf = <Item>(packing: Packing<Item>): Packing<Item[]> => ({
  shape: ['list', packing.shape ?? 0],
  // An object that an earlier release stored whole lacks any list that has been added since.
  pack: (items = []) => items.map(packing.pack),
  unpack: (packed, key) => ((packed ?? []) as unknown[]).map((item) => packing.unpack(item, key)),
});

export const orNull = <Value>(packing: Packing<Value>): Packing<Value | null> => ({
  ...packing,
  pack: (value) => (value === null ? null : packing.pack(value)),
  unpack: (packed, key) => (packed === null ? null : packing.unpack(packed, key)),
});

/** A JSON list cannot hold `undefined`. */
export const optional = <Value extends NonNullable<unknown>>(): Packing<Value | undefined> => ({
  pack: (value) => value ?? null,
  unpack: (packed) => (packed as Value | null) ?? undefined,
});

/** A map whose values JSON holds as they are. */
export const mapOf = <Value>(): Packing<Map<string, Value>> => ({
  pack: (map) => [...map],
  unpack: (packed) => new Map(packed as [string, Value][]),
});

/** For a field that only saves work, and may be lost. */
export const unstored = <Value>(readsAs: Value): Packing<Value> => ({ pack: () => 0, unpack: () => readsAs });

/** For a field that repeats the key of its record. */
export const RECORD_KEY: Packing<string> = { pack: () => 0, unpack: (_, key) => key };

/** What was packed in one shape, as packed in another. A field that it lacks is null, and an unknown one is dropped. */
export function reshape(packed: unknown, from: Shape, to: Shape): unknown {
  if (packed === null || packed === undefined || to === 0) return packed ?? null;
  if (Array.isArray(from) && from[0] === 'orNull') return reshape(packed, from[1], to);
  const [values, inner] = [packed as Record<string, unknown>, (from || {}) as Record<string, Shape>];
  if (Array.isArray(to)) return (packed as unknown[]).map((item) => reshape(item, inner[1] ?? 0, to[1]));
  const names = Object.keys(inner);
  return Object.entries(to).map(([name, shape]) =>
    reshape(values[from ? names.indexOf(name) : name], inner[name] ?? 0, shape),
  );
}
