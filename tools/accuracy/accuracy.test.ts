import { HOUR, MINUTE } from '@linepulse/model';
import { describe, expect, it } from 'vitest';
import { drivingTimesOf } from './driving-times.ts';
import { scoreOf } from './score.ts';
import { coordinates, isTimetabled, MESSY, measure, SOURCES, TIDY, trialOf } from './simulated.ts';

const seed = Number(process.env.SEED ?? 1);
// The clocks go forward at 01:00, under trips that began the evening before.
const trial = await trialOf(
  { ...TIDY, seed, lines: 5, quietNights: false },
  Date.parse('2026-03-29T00:45:00Z') / 1000,
  30 * MINUTE,
);

// The sources together add nothing but time.
const alone = Object.entries(SOURCES).filter(([name]) => !name.includes(' and '));

it.each(alone)(`finds the true visits from %s (SEED=${seed})`, (_name, source) => {
  const { pairs, invented } = measure(trial, source);
  const { served, found, close, onTimeError } = scoreOf(pairs);
  expect(served).toBeGreaterThan(300);
  expect(found).toBeGreaterThanOrEqual(95);
  expect(close).toBeGreaterThanOrEqual(95);
  expect(invented).toEqual([]);
  expect(Math.abs(onTimeError)).toBeLessThanOrEqual(1);
});

describe(`the messy city at 30 s fixes (SEED=${seed})`, async () => {
  const messy = await trialOf({ ...MESSY, seed }, Date.parse('2026-01-05T06:00:00Z') / 1000, HOUR);

  it('gives its visits and driving times from coordinates alone', () => {
    const { pairs, invented } = measure(messy, coordinates);
    const { found, close, closeFirst, onTimeError } = scoreOf(pairs.filter(isTimetabled));
    expect(found).toBeGreaterThanOrEqual(98);
    expect(close).toBeGreaterThanOrEqual(95);
    expect(closeFirst).toBeGreaterThanOrEqual(90);
    expect(invented).toEqual([]);
    expect(Math.abs(onTimeError)).toBeLessThanOrEqual(1);
    for (const kind of ['slowLine', 'fastLine'] as const) {
      expect(Math.abs(drivingTimesOf(pairs.filter(isTimetabled), kind).error), kind).toBeLessThanOrEqual(5);
    }
  });
});
