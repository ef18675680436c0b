import type { Finding } from '@linepulse/model';

/** A finding about `items`, with the first as its example; none if there are no items. */
export function findingOf<Item>(
  code: string,
  items: readonly Item[],
  message: string,
  describe: (item: Item) => string,
): Finding[] {
  const [first] = items;
  return first === undefined ? [] : [{ code, message, count: items.length, example: describe(first) }];
}

/** Never rounds a part up to the whole, or down to nothing. */
export function share(part: number, whole: number): string {
  const percent = Math.round((100 * part) / whole);
  if (percent === 0 && part > 0) return 'under 1 %';
  return `${part < whole ? Math.min(percent, 99) : percent} %`;
}
