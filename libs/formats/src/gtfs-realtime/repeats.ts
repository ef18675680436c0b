import type { Reject } from '@linepulse/model';

export const repeatOf = (entity: Reject['entity'], id: string): Reject => ({
  entity,
  outcome: 'skipped',
  reason: `repeated-${entity}`,
  id,
  detail: 'It is listed again.',
});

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
): { kept: Item[]; droppedKeys: string[] } {
  const newest = new Map<string, Item>();
  const droppedKeys: string[] = [];
  for (const item of items) {
    const key = keyOf(item);
    const rival = newest.get(key);
    if (rival === undefined || (timeOf(item) ?? 0) > (timeOf(rival) ?? 0)) newest.set(key, item);
    if (rival !== undefined) droppedKeys.push(key);
  }
  return { kept: [...newest.values()], droppedKeys };
}
