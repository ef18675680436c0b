import { DAY, HOUR, MINUTE } from '@linepulse/model';

type Units = [spelling: RegExp, factor: number][];

const TIME_UNITS: Units = [
  [/^(ms|milliseconds?)$/, 0.001],
  [/^(s|secs?|seconds?)$/, 1],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|wks?|weeks?)$/, 7 * DAY],
  [/^(mo|months?)$/, 30 * DAY],
  [/^(y|yrs?|years?)$/, 365 * DAY],
];

const SIZE_UNITS: Units = [
  [/^(mb?|megabytes?)$/, 1e6],
  [/^(gb?|gigabytes?)$/, 1e9],
  [/^(tb?|terabytes?)$/, 1e12],
  [/^mib?$/, 2 ** 20],
  [/^gib?$/, 2 ** 30],
  [/^tib?$/, 2 ** 40],
];

// Three digits after the mark are left out: `1,000` and `1.000` are one or a thousand, depending on the country.
const TERM = /(\d+(?:[.,]\d{1,2})?)\s*([a-z]+)\s*/gy;

function total(text: string, units: Units): number | undefined {
  const terms = [...text.toLowerCase().matchAll(TERM)];
  if (terms.length === 0 || terms.map(([term]) => term).join('').length < text.length) return undefined;
  let sum = 0;
  for (const [, amount = '', unit = ''] of terms) {
    const factor = units.find(([spelling]) => spelling.test(unit))?.[1];
    if (factor === undefined) return undefined;
    sum += Number(amount.replace(',', '.')) * factor;
  }
  return Math.round(sum * 1000) / 1000;
}

/** Seconds in `20s`, `5 min`, `1.5h` or `1h 30m`; undefined for anything else. */
export const parseDuration = (text: string): number | undefined => total(text, TIME_UNITS);

/** Bytes in `20GB`, `500 mb` or `1.5TiB`; undefined for anything else. */
export const parseSize = (text: string): number | undefined => total(text, SIZE_UNITS);
