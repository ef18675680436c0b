import { luminance } from '@linepulse/base';

/** White text is legible up to the first. Up to the second, it looks better than black, on a darkened colour. */
const [DARK_LUMINANCE, LIGHT_LUMINANCE] = [0.175, 0.34];
const GAMMA = 2.05;

/** A legible badge in a line's `#rrggbb`. Agencies' own text colours often are not. */
export function badgeColors(color: string): { background: string; color: string } {
  const channels = [1, 3, 5].map((start) => Number.parseInt(color.slice(start, start + 2), 16));

  if (luminance(color) > LIGHT_LUMINANCE) return { background: color, color: '#000000' };
  const shade = Math.min(1, (DARK_LUMINANCE / luminance(color)) ** (1 / GAMMA));
  return { background: `rgb(${channels.map((channel) => Math.floor(channel * shade)).join(' ')})`, color: '#ffffff' };
}
