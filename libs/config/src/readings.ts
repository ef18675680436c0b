import { unescape as percentDecode } from 'node:querystring';

/** A text with some of its escapes undone. */
export interface Reading {
  text: string;
  /** Where a position in this reading lies in the original text. */
  origin(index: number): number;
}

type Escaping = [escape: RegExp, undo: (escaped: string) => string];

const HTML_NAMES = new Map(Object.entries({ '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&apos;': "'" }));
const PERCENT_CHARACTER = /%[0-7][\da-f]|%[c-f][\da-f](%[89ab][\da-f]){1,3}/gi;

const ESCAPINGS: Escaping[] = [
  [PERCENT_CHARACTER, percentDecode],
  [new RegExp(`\\+|${PERCENT_CHARACTER.source}`, 'gi'), (escaped) => (escaped === '+' ? ' ' : percentDecode(escaped))],
  [
    /&(amp|lt|gt|quot|apos|#\d{1,6}|#x[\da-fA-F]{1,5});/g,
    (entity) => HTML_NAMES.get(entity) ?? String.fromCodePoint(Number(`0${entity.slice(2, -1)}`)),
  ],
  [/\\(["\\/bfnrt]|u[\da-fA-F]{4})/g, (escaped) => JSON.parse(`"${escaped}"`)],
];

function undo(outer: Reading, [pattern, decode]: Escaping): Reading[] {
  const positions: number[] = [];
  let next = 0;
  const text = outer.text.replace(pattern, (escaped: string, _group: string, at: number) => {
    const plain = decode(escaped);
    while (next < at) positions.push(next++);
    positions.push(...Array<number>(plain.length).fill(at));
    next += escaped.length;
    return plain;
  });
  if (text === outer.text) return [];
  return [{ text, origin: (index) => outer.origin(positions[index] ?? next + index - positions.length) }];
}

/** The text itself, and what it says with one or two layers of URL, form, HTML or JSON escaping undone. */
export function readingsOf(text: string): Reading[] {
  const peel = (reading: Reading) => ESCAPINGS.flatMap((escaping) => undo(reading, escaping));
  const original: Reading = { text, origin: (index) => index };
  const once = peel(original);
  return [original, ...once, ...once.flatMap(peel)];
}
