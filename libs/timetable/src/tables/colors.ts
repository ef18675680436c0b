import { crc32 } from 'node:zlib';
import { at, luminance } from '@linepulse/base';

const WHITE = '#ffffff';
const BLACK = '#000000';
const PALETTE = ['#1f6fb2', '#c2410c', '#15803d', '#7e22ce', '#be185d', '#0f766e', '#a16207', '#4338ca'];

/** WCAG's contrast for ordinary text. Black or white reaches it on any colour. */
const READABLE = 4.5;
/** WCAG's contrast for bold labels; an agency's own choice is kept down to this. */
const ACCEPTABLE = 3;
/** Against a white map. Pure yellow, at 1.07, is a line colour that agencies mean. */
const VISIBLE = 1.06;

/** A line without a visible colour gets one by its id, so that it keeps it from one timetable to the next. */
export function lineColors(id: string, routeColor: string | null, routeTextColor: string | null) {
  const given = parseColor(routeColor);
  const color = given && contrast(given, WHITE) >= VISIBLE ? given : at(PALETTE, crc32(id) % PALETTE.length);
  const text = color === given ? parseColor(routeTextColor) : null;
  if (text && contrast(text, color) >= ACCEPTABLE) return { color, textColor: text };
  return { color, textColor: contrast(WHITE, color) >= READABLE ? WHITE : BLACK };
}

function parseColor(text: string | null): string | null {
  const digits = /^#?([\da-f]{1,6})$/.exec(text?.toLowerCase() ?? '')?.[1];
  if (!digits) return null;
  // A spreadsheet takes 007229 for a number and drops its zeros.
  return `#${digits.length === 3 ? digits.replace(/./g, '$&$&') : digits.padStart(6, '0')}`;
}

function contrast(one: string, other: string): number {
  const ratio = (luminance(one) + 0.05) / (luminance(other) + 0.05);
  return Math.max(ratio, 1 / ratio);
}
