/** For a `Map` or a `WeakMap`. */
export function getOrCreate<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  create: () => Value,
): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}

/** For an index that the caller knows to be in range. */
export function at<Item>(items: ArrayLike<Item>, index: number): Item {
  const item = items[index];
  if (item === undefined) throw new RangeError(`Index ${index} is outside a list of ${items.length}`);
  return item;
}

export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** Many times faster than `flat` on long lists. */
export const joined = <Item>(lists: readonly Item[][]): Item[] => ([] as Item[]).concat(...lists);

/** A copy to be kept for long. A list that has grown has room for sixteen more. */
export const snug = <Item>(items: readonly Item[]): Item[] => items.slice();

/** As `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) getOrCreate(groups, keyOf(item), () => []).push(item);
  return groups;
}
