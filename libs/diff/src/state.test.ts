import type { Records } from '@linepulse/base';
import type { Trip } from '@linepulse/model';
import { expect, it } from 'vitest';
import { newDifferState } from './state.ts';

function restored<Value>(newTable: () => Records<Value>, value: Value): Value | undefined {
  const [before, after] = [newTable(), newTable()];
  before.set('key', value);
  after.restore(Object.fromEntries(before.storedTable()));
  return after.get('key');
}

const trip: Trip = {
  ...{ key: 'key', tripId: 't', serviceDate: '20270310', startTime: '08:00:00', line: 'l', direction: 0 },
  ...{ timetableId: 'tt', status: 'running', stop: 'platform', station: 'station', delay: -4, predictedTime: 9 },
};

it.each([
  { value: trip, publishedAt: 10, missingSince: null, listedIn: 0 },
  {
    value: { ...trip, added: true, tripId: null, delay: null },
    publishedAt: 10,
    missingSince: 3,
    listedIn: 0,
  },
])('restores a tracked trip (%#)', (tracked) => {
  expect(restored(() => newDifferState().trip, tracked)).toEqual(tracked);
});

const ahead = [{ stop: 'b', sequence: 2, arrival: 30, departure: 40, skipped: false }];

it.each([
  { told: [], ahead: [], lastPassed: null, vehicleId: null },
  { told: [-1, 5], ahead, lastPassed: 'a', vehicleId: 'v', gone: { trip, at: 20, listedAt: 10, hasEnded: true } },
])('restores the calls held for a trip (%#)', (stored) => {
  const held = { ...stored, listedIn: 0 };
  expect(restored(() => newDifferState().calls, held)).toEqual(held);
});
