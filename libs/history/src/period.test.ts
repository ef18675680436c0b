import { expect, it } from 'vitest';
import { periodOf } from './period.ts';

const CALENDAR = { zone: 'Pacific/Auckland', today: '20260201', latest: '20260120' };

it.each([
  ...[
    '2026-01-15',
    '20260115',
    ' 2026/1/15 ',
    '2026.01.15',
    '2026–01–15',
    '15.1.2026',
    '15/01/2026',
    '1/15/2026',
    '15-Jan-2026',
  ],
  ...[
    '15 jan 2026',
    '15th January 2026',
    'Jan 15, 2026',
    'JANUARY 15 2026',
    '2026-01-15 00:00:00',
    '2026-01-14T12:00Z',
  ],
])('reads %j as 15 January', (date) => {
  expect(periodOf({ date }, CALENDAR)).toEqual({
    fromDate: '20260115',
    toDate: '20260115',
    fromTime: null,
    toTime: null,
  });
});

it.each([
  { text: {}, expected: ['20260120', '20260120'] },
  { text: { date: 'Yesterday' }, expected: ['20260131', '20260131'] },
  { text: { date: '5.1.2026' }, expected: ['20260105', '20260105'] },
  { text: { from: '2026-01-05' }, expected: ['20260105', '20260120'] },
  { text: { to: '2026-01-05' }, expected: ['20260105', '20260105'] },
  { text: { from: '2026-01-05', to: '2026-01-07T00:00 13:00' }, expected: ['20260105', '20260106'] },
])('takes $text for $expected', ({ text, expected: [fromDate, toDate] }) => {
  expect(periodOf(text, CALENDAR)).toMatchObject({ fromDate, toDate });
});

it.each([
  { text: { date: '5/1/2026' }, message: 'may be 2026-01-05 or 2026-05-01' },
  { text: { date: '2026-02-30' }, message: 'is not a date' },
  { text: { date: '15/1/26' }, message: 'is not a date' },
  { text: { date: '' }, message: 'is not a date' },
  { text: { from: '2026-01-06', to: '2026-01-05' }, message: 'ends before it begins' },
  { text: { date: '2026-01-06', to: '2026-01-08' }, message: 'Both one date and a range' },
])('refuses $text', ({ text, message }) => {
  expect(() => periodOf(text, CALENDAR)).toThrow(message);
});
