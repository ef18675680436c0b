import { aTrip, aVehicle } from '@linepulse/tools/testing/entities';
import { expect, it } from 'vitest';
import { type Trip, tripKey } from './entities.ts';
import { byFeedOrder, TripIndex } from './trip-index.ts';

const named = (name: Partial<Trip>, delay: number | null = null): Trip => {
  const trip = aTrip('t1', { ...name, delay });
  return { ...trip, key: tripKey(trip) };
};

it.each([
  { behaviour: 'joins by key', vehicle: {}, live: [named({}, 5), named({ serviceDate: '20260106' }, 9)], delay: 5 },
  {
    behaviour: 'joins by trip id when one instance is live',
    vehicle: { serviceDate: null },
    live: [named({}, 5)],
    delay: 5,
  },
  {
    behaviour: 'does not choose between two live instances',
    vehicle: { serviceDate: null },
    live: [named({ startTime: '09:00:00' }, 5), named({ startTime: '09:12:00' }, 9)],
    delay: undefined,
  },
  {
    behaviour: 'does not join a run that starts at another time',
    vehicle: { startTime: '09:00:00' },
    live: [named({ startTime: '09:12:00' }, 9)],
    delay: undefined,
  },
  {
    behaviour: 'takes the first feed that has a delay',
    vehicle: {},
    live: [named({}), named({}, 5), named({}, 9)],
    delay: 5,
  },
])('$behaviour', ({ vehicle, live, delay }) => {
  const index = new TripIndex();
  for (const [rank, trip] of [...live.entries()].reverse()) index.set(trip, `feed-${rank}`);
  expect(index.tripOf(aVehicle('v9', { trip: named(vehicle) }))?.delay).toBe(delay);
});

it('never gives two names one key', () => {
  expect(named({ tripId: 'a~20260105', serviceDate: null }).key).not.toBe(named({ tripId: 'a', startTime: '' }).key);
});

it('ranks feeds as the config lists them, and the others after those by name', () => {
  expect(['old-b', 'bus', 'old-a', 'tram'].sort(byFeedOrder(['tram', 'bus']))).toEqual([
    'tram',
    'bus',
    'old-a',
    'old-b',
  ]);
});
