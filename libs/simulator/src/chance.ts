import { at, type Random } from '@linepulse/base';

/** Derives a seed for one thing from the seed of what it belongs to, so that no draw depends on an earlier one. */
export function subseed(seed: number, part: number): number {
  let mixed = Math.imul(seed ^ (seed >>> 16), 0x21f0aaad) + Math.imul(part + 1, 0x9e3779b9);
  mixed = Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return mixed ^ (mixed >>> 16);
}

export const between = (random: Random, low: number, high: number): number => low + random() * (high - low);

export const pick = <Item>(random: Random, items: readonly Item[]): Item =>
  at(items, Math.floor(random() * items.length));

/** Bell-shaped, with a mean of 0 and a standard deviation of 1, and never beyond 3. */
export const bell = (random: Random): number => 2 * (random() + random() + random()) - 3;

export const shuffled = <Item>(random: Random, items: readonly Item[]): Item[] =>
  items
    .map((item) => ({ item, rank: random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);

export const leastBy = <Item>(items: readonly Item[], cost: (item: Item) => number): Item => {
  const costs = items.map(cost);
  return at(items, costs.indexOf(Math.min(...costs)));
};
