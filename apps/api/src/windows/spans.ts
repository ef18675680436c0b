import { DAY, floorTo, HOUR, MINUTE } from '@linepulse/model';
import { DateTime } from 'luxon';
import { parameter } from '../http/fields.ts';
import { invalidRequest } from '../http/problems.ts';

const UNIT_SECONDS: Record<string, number> = { s: 1, m: MINUTE, h: HOUR, d: DAY };

export const step = parameter('a length such as 15m, 1h or 1d, or "all"', (text) => {
  if (text === 'all') return text;
  const [, amount, unit = 's'] = /^(\d{1,7})([smhd])?$/.exec(text.toLowerCase()) ?? [];
  const seconds = Number(amount) * (UNIT_SECONDS[unit] ?? 0);
  return seconds > 0 && seconds <= 366 * DAY ? seconds : undefined;
}).describe(
  'The length of a row: one window by default. `1d` is a local day; `all` merges the range, a row for each id.',
);

/** Cuts time into the spans that rows stand for. */
export interface Spans {
  startOf(time: number): number;
  /** The end of the span that holds `time`. */
  endOf(time: number): number;
}

/** Whole days begin at local midnight; anything shorter is aligned to the epoch, as windows are. */
export function spansOf(seconds: number, windowSeconds: number, zone: string): Spans {
  if (seconds % windowSeconds !== 0) {
    throw invalidRequest(`step: expected a multiple of the window's length, ${windowSeconds} s.`);
  }
  if (seconds % DAY !== 0) {
    return { startOf: (time) => floorTo(time, seconds), endOf: (time) => floorTo(time, seconds) + seconds };
  }
  const boundary = (time: number, spansLater: number) => {
    const wallClock = DateTime.fromSeconds(time, { zone }).setZone('utc', { keepLocalTime: true }).toSeconds();
    const midnight = DateTime.fromSeconds(floorTo(wallClock, seconds) + spansLater * seconds, { zone: 'utc' });
    return midnight.setZone(zone, { keepLocalTime: true }).toSeconds();
  };
  return { startOf: (time) => boundary(time, 0), endOf: (time) => boundary(time, 1) };
}
