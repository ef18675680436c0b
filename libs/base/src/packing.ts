// Field names are most of a record's JSON, and every byte is paid for again in the client, in Redis and in its log.
// The order of the fields is part of the stored format.

/** A shorter form in which a value is stored. It survives JSON. */
export interface Packing<Value> {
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
    pack: (value) => listed.map((field) => (field[1] ? field[1].pack(value[field[0]]) : value[field[0]])),
    unpack(packed, key) {
      const [values, value] = [packed as unknown[], {} as Record<keyof Value, unknown>];
      listed.forEach(([name, packing], index) => {
        value[name] = packing ? packing.unpack(values[index], key) : values[index];
      });
      return value as Value;
    },
  };
}

export const listOf = <Item>(packing: Packing<Item>): Packing<Item[]> => ({
  pack: (items) => items.map(packing.pack),
  unpack: (packed, key) => (packed as unknown[]).map((item) => packing.unpack(item, key)),
});

export const orNull = <Value>(packing: Packing<Value>): Packing<Value | null> => ({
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
