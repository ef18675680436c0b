import { folded } from '@linepulse/base';

function closeness(name: string, wanted: string): number {
  if (name === wanted) return 4;
  if (name.startsWith(wanted)) return 3;
  return name.includes(` ${wanted}`) ? 2 : Number(name.includes(wanted));
}

/**
 * The items with a name that holds the text, in any case and without regard to accents. Whole names come first, then
 * those that start with it, then those with a word that does.
 */
export function search<Item>(items: Iterable<Item>, text: string, namesOf: (item: Item) => (string | null)[]): Item[] {
  const wanted = folded(text.trim());
  const rankOf = (item: Item) =>
    Math.max(0, ...namesOf(item).map((name) => (name === null ? 0 : closeness(folded(name), wanted))));
  return [...items]
    .map((item) => ({ item, rank: rankOf(item) }))
    .filter(({ rank }) => rank > 0)
    .sort((a, b) => b.rank - a.rank)
    .map(({ item }) => item);
}
