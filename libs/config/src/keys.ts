import { distance } from 'fastest-levenshtein';
import type { z } from 'zod';

type Schema = z.core.JSONSchema.JSONSchema;

/** What the JSON Schema lets stand at one place in the file. */
export interface Shape {
  takesValue: boolean;
  /** For a list. */
  item?: Shape;
  /** For a section with fixed keys. */
  keys?: Map<string, Shape>;
  /** For a section whose keys the user chooses. */
  entry?: Shape;
}

const isSchema = (part: unknown): part is Schema => part instanceof Object && !Array.isArray(part);

export function shapeOf(schema: Schema): Shape {
  const { anyOf, items, properties, additionalProperties } = schema;
  if (anyOf) return { ...anyOf.map(shapeOf).find((form) => form.keys), takesValue: true };
  if (isSchema(items)) return { takesValue: false, item: shapeOf(items) };
  if (isSchema(additionalProperties)) return { takesValue: false, entry: shapeOf(additionalProperties) };
  if (!properties) return { takesValue: true };
  const keys = Object.entries(properties).map(([key, part]) => [key, shapeOf(isSchema(part) ? part : {})] as const);
  return { takesValue: false, keys: new Map(keys) };
}

const fold = (key: string) => key.toLowerCase().replace(/[\s_-]/g, '');

/** `time_zone`, `timezone` and `Time-Zone` are all `timeZone`. */
export const knownKey = (typed: string, keys: Map<string, Shape>): string | undefined =>
  [...keys.keys()].find((key) => fold(key) === fold(typed));

function homeOf(typed: string, shape: Shape, path: string[] = []): string[] | undefined {
  if (shape.entry) return homeOf(typed, shape.entry, [...path, '<id>']);
  if (!shape.keys) return undefined;
  if (knownKey(typed, shape.keys)) return path;
  return [...shape.keys].map(([key, inner]) => homeOf(typed, inner, [...path, key])).find(Boolean);
}

export function adviceOnUnknownKey(typed: string, keys: Map<string, Shape>, root: Shape): string {
  const home = homeOf(typed, root);
  if (home) return `It belongs ${home.length > 0 ? `under ${home.join('.')}` : 'at the top'}: check the indentation.`;
  const names = [...keys.keys()];
  const editsTo = (key: string) => (fold(typed).includes(fold(key)) ? 1 : distance(fold(typed), fold(key)));
  const [nearest] = names.toSorted((a, b) => editsTo(a) - editsTo(b));
  return nearest && editsTo(nearest) <= 2 ? `Did you mean ${nearest}?` : `The keys here are ${names.join(', ')}.`;
}
