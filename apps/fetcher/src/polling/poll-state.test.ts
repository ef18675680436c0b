import { expect, it } from 'vitest';
import { backoffSeconds, cadenceSeconds, startDelayMs, tickMs, trustsValidators } from './poll-state.ts';

it.each([
  { behaviour: 'lets a set interval win', interval: 2, maxAge: 60, expected: 2 },
  { behaviour: 'follows max-age', interval: null, maxAge: 45, expected: 45 },
  { behaviour: 'polls no faster than every 5 s', interval: null, maxAge: 0, expected: 5 },
  { behaviour: 'polls no slower than every 300 s', interval: null, maxAge: 86_400, expected: 300 },
  { behaviour: 'polls every 20 s otherwise', interval: null, maxAge: null, expected: 20 },
])('$behaviour', ({ interval, maxAge, expected }) => {
  expect(cadenceSeconds(interval, maxAge)).toBe(expected);
});

it('doubles the backoff from 5 s to 300 s, with jitter at every step', () => {
  const waits = (draw: number) => [1, 2, 3, 6, 7, 5_000].map((failures) => backoffSeconds(failures, null, () => draw));
  expect(waits(0)).toEqual([5, 8, 16, 128, 240, 240]);
  expect(waits(1)).toEqual([6, 12, 24, 192, 300, 300]);
});

it.each([
  [120, 120],
  [900, 900],
  [0, 5],
  [1e9, 3_600],
])('answers Retry-After: %d with a wait of %d s', (retryAfter, expected) => {
  expect(backoffSeconds(1, retryAfter, () => 0)).toBe(expected);
});

it('stops trusting validators after five minutes of 304s', () => {
  expect(trustsValidators(null, 900_000)).toBe(true);
  expect(trustsValidators(1_000, 300_999)).toBe(true);
  expect(trustsValidators(1_000, 301_000)).toBe(false);
});

it('ticks every 5 s, or at the interval if that is shorter', () => {
  expect([null, 1, 2.5, 7, 600].map(tickMs)).toEqual([5_000, 1_000, 2_500, 5_000, 5_000]);
});

it('starts a few feeds within a moment, and many evenly over their cadence', () => {
  expect([0, 1, 2].map((index) => startDelayMs(index, 3, null))).toEqual([0, 200, 400]);
  expect([0, 1, 499].map((index) => startDelayMs(index, 500, 20))).toEqual([0, 40, 19_960]);
});
