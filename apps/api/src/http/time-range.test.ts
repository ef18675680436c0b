import { isoOrNull } from '@linepulse/model';
import { expect, it } from 'vitest';
import { timeRangeOf } from './time-range.ts';

const read = (query: { from?: string; to?: string }) =>
  timeRangeOf(query, 'Europe/Helsinki', Date.parse('2026-01-05T23:00Z'));
const FIFTH = ['2026-01-04T22:00:00Z', '2026-01-05T22:00:00Z'];

it.each([
  { from: '2026-01-05', to: '2026-01-06', expected: FIFTH },
  { from: '20260105', to: '20260106', expected: FIFTH },
  { from: '2026-01-05', to: '2026-01-05', expected: FIFTH },
  { from: 'yesterday', to: 'yesterday', expected: FIFTH },
  { from: '5.1.2026', to: '5 Jan 2026', expected: FIFTH },
  { from: '20260104T2200Z', to: '2026-01-06T01:00 03:00', expected: FIFTH },
  { from: '2026-01-05 00:00 +02:00', to: '2026-01-05 17:00 -05:00', expected: FIFTH },
  { from: '2026-01-05 08:00', to: '2026-01-05', expected: ['2026-01-05T06:00:00Z', FIFTH[1]] },
  { from: '5.1.2026 0:00', to: '2026/01/05 17:00:00 -05:00', expected: FIFTH },
  { from: '2026-01-05 0:00', to: '6 Jan 2026, 00:00', expected: FIFTH },
  { from: '2026-01-05', to: 'today', expected: [FIFTH[0], '2026-01-06T22:00:00Z'] },
  { from: '2026-03-29', to: '2026-03-29', expected: ['2026-03-28T22:00:00Z', '2026-03-29T21:00:00Z'] },
  { to: '2026-01-06', expected: [null, FIFTH[1]] },
])('reads $from to $to', ({ expected, ...query }) => {
  const { from, to } = read(query);
  expect([from, to].map(isoOrNull)).toEqual(expected);
});

it.each([
  { from: '2026-01-06', to: '2026-01-05', message: 'ends before it begins' },
  { from: '2026-01-05T08:00Z', to: '2026-01-05T08:00Z', message: 'ends before it begins' },
  { from: '5/1/2026', message: 'Write it year first' },
  { from: '5/1/2026 08:00', message: 'Write it year first' },
  { from: '5 Jan 2026 5:30 pm', message: 'is not a date' },
  { to: '2026-01-05T25:00', message: 'is not a date' },
])('refuses $from to $to', ({ message, ...query }) => {
  expect(() => read(query)).toThrow(message);
});
