import { z } from 'zod';

// The kinds of value that parameters and answers are made of.

/** A parameter that `read` understands; it gives undefined for text that it does not. */
export const parameter = <Value>(expected: string, read: (text: string) => Value | undefined) =>
  z.string({ error: `give it once, as ${expected}` }).transform((text, context) => {
    const value = read(text);
    if (value === undefined) context.addIssue({ code: 'custom', message: `expected ${expected}` });
    return value ?? z.NEVER;
  });

export function wholeNumber(least: number, most: number) {
  const error = `expected a whole number from ${least} to ${most}`;
  // On its own, coercion reads an empty value as zero.
  const read = (text: unknown) => (typeof text === 'string' && text.trim() !== '' ? Number(text) : text);
  return z.preprocess(read, z.int({ error }).min(least, { error }).max(most, { error }));
}

/** The id of a line, a stop or a trip. */
export const id = parameter('an id', (text) => (text === '' || text.includes('\0') ? undefined : text));

/** Values that come as repeats of the parameter. */
export const several = <Value extends z.ZodType>(value: Value) =>
  z.preprocess((given) => [given].flat(), z.array(value));

/** Words from a fixed list, repeated or with commas between them. */
export const someOf = <const Words extends readonly string[]>(words: Words) =>
  z.preprocess((given) => [given].flat().join().split(','), z.array(z.enum(words)));

// An id may itself hold a comma, so the whole text counts as well as its parts.
export const lines = several(id)
  .transform((ids) => new Set(ids.flatMap((text) => [text, ...text.split(',')])))
  .describe('Line ids: repeat the parameter, or put commas between them.');

/** With commas between them. An empty part is no number, and not zero. */
export const numbersIn = (text: string): number[] =>
  text.split(',').map((part) => (part.trim() === '' ? Number.NaN : Number(part)));

export interface Box {
  west: number;
  south: number;
  east: number;
  north: number;
}

export const bbox = parameter('west,south,east,north in degrees, such as 24.8,60.1,25.1,60.3', (text) => {
  const parts = numbersIn(text);
  const [west = 0, south = 0, east = 0, north = 0] = parts;
  const isSound = parts.length === 4 && south <= north && south >= -90 && north <= 90;
  return isSound && Math.abs(west) <= 180 && Math.abs(east) <= 180 ? { west, south, east, north } : undefined;
}).describe('`west,south,east,north` in degrees.');

/** A box whose west lies east of its east crosses the 180th meridian. */
export function isInBox({ west, south, east, north }: Box, { lat, lon }: { lat: number | null; lon: number | null }) {
  if (lat === null || lon === null || lat < south || lat > north) return false;
  return west <= east ? lon >= west && lon <= east : lon >= west || lon <= east;
}

/** A coordinate, to about a metre. */
export const toMetre = (degrees: number): number => Math.round(degrees * 1e5) / 1e5;

export const text = z.string().nullable();
export const number = z.number().nullable();
export const instant = z.string().meta({ format: 'date-time' });
