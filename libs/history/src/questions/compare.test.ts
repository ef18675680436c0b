import { expect, it } from 'vitest';
import { previousPeriod } from './compare.ts';

it.each([
  ['20260105..20260105', '20260104..20260104'],
  ['20260105..20260111', '20251229..20260104'],
  ['20260301..20260331', '20260201..20260228'],
  ['20260401..20260630', '20260101..20260331'],
  ['20260301..20260330', '20260130..20260228'],
])('the period before %s is %s', (period, expected) => {
  const [fromDate = '', toDate = ''] = period.split('..');
  const before = previousPeriod({ fromDate, toDate, fromTime: null, toTime: null });
  expect(`${before.fromDate}..${before.toDate}`).toBe(expected);
});
