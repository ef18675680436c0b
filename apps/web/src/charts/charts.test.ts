import type { DelayWindow } from '@linepulse/api/answers';
import { expect, it } from 'vitest';
import { formatTime, secondsOf } from '../format/time.ts';
import { runsOf } from '../lines/trip-paths.ts';
import { rankByDelay } from '../overview/ranking.ts';
import { timeTicks } from './axes.ts';
import { trendPoints } from './trend-points.ts';

const at = (clock: string) => `2026-01-05T${clock}:00Z`;

it('breaks a trend where windows are missing', () => {
  const figures = { count: 1, mean: 0, p50: 0, p90: 0, min: 0, max: 0, partial: false };
  const windows = ['08:00', '08:05', '08:15'].map(
    (clock): DelayWindow => ({ ...figures, start: at(clock), dimension: 'line', id: 'r7', name: null }),
  );
  expect(trendPoints(windows, 300).map(({ window }) => window?.start)).toEqual([
    at('08:00'),
    at('08:05'),
    undefined,
    at('08:15'),
  ]);
});

it('breaks a trip at a stop that was not seen, but not at one that was skipped', () => {
  const calls = ['08:00', 'skipped', '08:04', 'unseen', '08:09'].map((seen, stopIndex) => ({
    stopIndex,
    plannedArrival: null,
    plannedDeparture: null,
    actualArrival: null,
    actualDeparture: seen.includes(':') ? at(seen) : null,
    skipped: seen === 'skipped',
  }));
  expect(runsOf(calls, 'actual').map((run) => run.map(({ stopIndex }) => stopIndex))).toEqual([[0, 2], [4]]);
});

it('keeps ticks round on the local clock on the day that it changes', () => {
  const zone = 'Australia/Adelaide';
  const ticks = timeTicks(secondsOf('2026-04-05T00:00+10:30'), secondsOf('2026-04-05T13:00+09:30'), zone);
  expect(ticks.map((time) => formatTime(time, zone, 'minute'))).toEqual([
    '00:00',
    '02:00',
    '04:00',
    '06:00',
    '08:00',
    '10:00',
    '12:00',
  ]);
});

it('does not let a handful of samples lead a ranking', () => {
  const rows = [
    { count: 200, mean: 60 },
    { count: 12, mean: 900 },
    { count: 180, mean: 240 },
  ];
  expect(rankByDelay(rows).ranked.map(({ mean }) => mean)).toEqual([240, 60]);
});
