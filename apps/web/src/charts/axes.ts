import { DAY, HOUR, MINUTE } from '@linepulse/model';
import { formatTime, inZone } from '../format/time.ts';

const TIME_STEPS = [5 * MINUTE, 10 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR];
const DELAY_STEPS = [15, 30, MINUTE, 2 * MINUTE, 5 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 12 * HOUR];
const MOST_TIME_TICKS = 9;
const MOST_DELAY_TICKS = 5;

export const AXIS = { axisLine: false, tickLine: false, tick: { fill: 'var(--text-muted)', fontSize: 11 } };

/** Round times on the network's own clock. */
export function timeTicks(from: number, to: number, zone: string): number[] {
  const least = (to - from) / MOST_TIME_TICKS;
  const seconds = TIME_STEPS.find((step) => step >= least);
  const step = seconds ? { seconds } : { days: Math.ceil(least / DAY) };
  const ticks: number[] = [];
  // Stepping along the wall clock keeps the ticks round after the clocks change.
  let wall = inZone(from, zone).startOf('day').setZone('utc', { keepLocalTime: true });
  for (; ; wall = wall.plus(step)) {
    const time = wall.setZone(zone, { keepLocalTime: true }).toSeconds();
    if (time > to) return [...new Set(ticks)];
    if (time >= from) ticks.push(time);
  }
}

export const timeAxis = (from: number, to: number, zone: string) => ({
  ...AXIS,
  type: 'number' as const,
  domain: [from, to],
  allowDataOverflow: true,
  ticks: timeTicks(from, to, zone),
  minTickGap: 24,
  tickFormatter: (time: number) =>
    formatTime(time, zone, formatTime(time, zone, 'minute') === '00:00' ? 'day' : 'minute'),
});

/** In round minutes, and always with zero on it. */
export function delayAxis(delays: number[]) {
  const [least, most] = [Math.min(0, ...delays), Math.max(MINUTE, ...delays)];
  const step = DELAY_STEPS.find((size) => (most - least) / size <= MOST_DELAY_TICKS) ?? DAY;
  const [first, last] = [Math.floor(least / step), Math.ceil(most / step)];
  return {
    ...AXIS,
    width: 56,
    domain: [first * step, last * step],
    ticks: Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step),
    tickFormatter: (delay: number) => (delay === 0 ? '0' : step < MINUTE ? `${delay} s` : `${delay / MINUTE} min`),
  };
}
