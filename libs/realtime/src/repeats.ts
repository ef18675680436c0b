export function countBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) {
    const key = keyOf(item);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}

/** Keeps one item for each key: the newest, and the first on a tie. */
export function keepNewest<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
  timeOf: (item: Item) => number | null,
): { kept: Item[]; dropped: Item[] } {
  const newest = new Map<string, Item>();
  const dropped: Item[] = [];
  for (const item of items) {
    const key = keyOf(item);
    const rival = newest.get(key);
    const wins = rival === undefined || (timeOf(item) ?? 0) > (timeOf(rival) ?? 0);
    if (wins) newest.set(key, item);
    if (rival !== undefined) dropped.push(wins ? rival : item);
  }
  return { kept: [...newest.values()], dropped };
}
