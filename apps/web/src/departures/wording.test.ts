import { isoTime } from '@linepulse/model';
import { describe, expect, it } from 'vitest';
import { type Call, standingOf, whenDue } from './wording.ts';

const NOON = Date.parse('2026-01-05T12:00:00Z') / 1000;

const call = (status: string, ahead: number, more?: Partial<Call>): Call => ({
  status,
  expectedTime: isoTime(NOON + ahead),
  plannedTime: isoTime(NOON),
  delay: ahead,
  headwaySeconds: null,
  ...more,
});

describe('a departure in words', () => {
  it.each([
    [call('predicted', 59), 'Now', 'Predicted'],
    [call('predicted', 179), '2 min', 'Predicted, 2 min late'],
    [call('predicted', 300, { delay: -90 }), '5 min', 'Predicted, 1 min early'],
    [call('predicted', 1_800, { delay: null }), '13:30', 'Predicted'],
    [call('scheduled', 120, { delay: null }), '13:02', 'Scheduled'],
    [call('scheduled', 120, { headwaySeconds: 600 }), '~13:02', 'Scheduled every 10 min'],
    [call('cancelled', 0, { expectedTime: null }), '13:00', 'Cancelled'],
    [call('skipped', 0), '13:00', 'Not stopping'],
  ])('%# counts down only a near prediction', (departure, due, standing) => {
    expect([whenDue(departure, NOON, 'Europe/Amsterdam'), standingOf(departure)]).toEqual([due, standing]);
  });

  it('gives the time of day when the answer may be old', () => {
    expect(whenDue(call('predicted', 120), null, 'utc')).toBe('12:02');
  });
});
