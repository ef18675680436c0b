import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { expect, it } from 'vitest';
import { plannedShare } from './under-way.ts';

const timetable = await timetableFrom({
  calls: { early: 'A 07:00, B 07:30', one: 'A 07:50, B 08:20', two: 'A 08:00, B 08:30', night: 'A 23:50, B 24:40' },
});

it.each([
  { behaviour: 'counts only the trips under way', time: '08:05', named: ['one', 'early', 'other'], expected: 0.5 },
  { behaviour: 'counts yesterday’s trips past midnight', time: '00:20', named: ['night'], expected: 1 },
  { behaviour: 'has no share when nothing is planned', time: '03:00', named: ['one'], expected: null },
])('$behaviour', ({ time, named, expected }) => {
  expect(plannedShare(timetable, Date.parse(`2027-03-10T${time}Z`) / 1000, new Set(named))).toBe(expected);
});

it('finds the same trips in turn, whatever the order was before', () => {
  for (const id of ['one', 'two', 'night', 'one', 'two', 'other', 'night', 'one', 'night', 'night', 'two', 'early']) {
    expect(timetable.tripInTurn(id)).toBe(timetable.trip(id));
  }
  expect(plannedShare(timetable, Date.parse('2027-03-10T08:05Z') / 1000, ['early', 'two'])).toBe(0.5);
});
