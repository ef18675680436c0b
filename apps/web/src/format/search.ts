const folded = (words: string) => words.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

/** The items with a name that holds the text, in any case and without regard to accents. Whole names come first. */
export function search<Item>(items: Iterable<Item>, text: string, namesOf: (item: Item) => (string | null)[]): Item[] {
  const wanted = folded(text.trim());
  return [...items]
    .map((item) => ({ item, names: namesOf(item).flatMap((name) => (name === null ? [] : folded(name))) }))
    .filter(({ names }) => names.some((name) => name.includes(wanted)))
    .sort((a, b) => Number(b.names.includes(wanted)) - Number(a.names.includes(wanted)))
    .map(({ item }) => item);
}
