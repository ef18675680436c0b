import { expect, it } from 'vitest';
import { concernsJourney } from './journey-alerts.ts';

const ANY = { agency: null, line: null, routeType: null, direction: null, tripId: null, stop: null };
const VEHICLE = { line: 'r1', tripId: 't1', direction: 0 };
const TRIP = { serviceDate: '20260105', startTime: null };

it.each([
  { about: 'its line', selectors: [{ line: 'r1' }], isShown: true },
  {
    about: 'its trip today',
    selectors: [{ tripId: 't1', serviceDate: '20260105', startTime: '08:00:00' }],
    isShown: true,
  },
  { about: 'its trip tomorrow', selectors: [{ tripId: 't1', serviceDate: '20260106' }], isShown: false },
  { about: 'the other direction', selectors: [{ line: 'r1', direction: 1 }], isShown: false },
  { about: 'another trip and another line', selectors: [{ tripId: 't2' }, { line: 'r2' }], isShown: false },
])('shows an alert about $about: $isShown', ({ selectors, isShown }) => {
  const alert = { selectors: selectors.map((given) => ({ ...ANY, serviceDate: null, startTime: null, ...given })) };
  expect(concernsJourney(alert, VEHICLE, TRIP)).toBe(isShown);
});
