/**
 * An array parameter with thousands of items. The client takes long over each, and where nothing needs escaping, JSON
 * spells them as PostgreSQL does.
 */
export function longList(items: (string | number | null)[]): string | typeof items {
  const json = JSON.stringify(items);
  return json.includes('\\') ? items : `{${json.slice(1, -1)}}`;
}
