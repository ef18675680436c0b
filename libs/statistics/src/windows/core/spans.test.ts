import { range } from '@linepulse/base';
import { floorTo, HOUR } from '@linepulse/model';
import { expect, it } from 'vitest';
import { chooseSpans } from './spans.ts';

const windows = range(24).map((number) => ({ feed: 'trips', tier: 'window', start: number * 300, seconds: 300 }));
const firstHour = { feed: 'trips', tier: 'hour', start: 0, seconds: HOUR };

it.each([
  { behaviour: 'takes a roll-up in place of its windows', to: 2 * HOUR, step: HOUR, hours: 1, fine: 12 },
  { behaviour: 'takes windows for rows shorter than a roll-up', to: 2 * HOUR, step: 900, hours: 0, fine: 24 },
  { behaviour: 'takes windows where a roll-up reaches past the range', to: 1_800, step: HOUR, hours: 0, fine: 6 },
])('$behaviour', ({ to, step, hours, fine }) => {
  const chosen = chooseSpans([...windows.filter(({ start }) => start < to), firstHour], to, (time) =>
    floorTo(time, step),
  );
  expect(chosen.map(({ tier }) => tier)).toEqual([...Array(hours).fill('hour'), ...Array(fine).fill('window')]);
});

it('does not let one feed’s roll-up hide another’s windows', () => {
  const other = { feed: 'other', tier: 'window', start: 300, seconds: 300 };
  expect(chooseSpans([other, firstHour], HOUR, () => 0)).toEqual([firstHour, other]);
});
