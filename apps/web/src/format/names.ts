import type { Line } from '@linepulse/api/answers';

export const fullLineName = ({ name, longName }: Line): string =>
  longName && longName !== name ? `${name} · ${longName}` : name;

/** Some agencies start each headsign with the line's name, which the badge beside it already gives. */
export function withoutLineName(headsign: string, lineName: string | null | undefined): string {
  if (!lineName || !headsign.startsWith(`${lineName} `)) return headsign;
  const rest = headsign.slice(lineName.length).replace(/^[\s:–-]+/, '');
  // On New York's line 1, "1 Av" would be a place.
  return rest === '' || /^(st|street|av|ave|avenue)\b(?!\.? \p{L})/iu.test(rest) ? headsign : rest;
}

/** Some agencies put a stop's code in its name too. */
export const codeBeside = (name: string | null, code: string | null): string | null =>
  name?.includes(`(${code})`) ? null : code;
