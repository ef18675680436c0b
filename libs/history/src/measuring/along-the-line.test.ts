import { historyOf } from '@linepulse/tools/testing/figures';
import { lineDayFrom, seenTrip } from '@linepulse/tools/testing/history';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { expect, it } from 'vitest';
import { runningTimeRows } from '../questions/running-times.ts';
import { lineAxisOf } from './line-axis.ts';

it('times each run between neighbouring stops, and counts standing at a stop as time lost', async () => {
  const timetable = await timetableFrom({
    calls: { t1: 'A 08:00, B 08:05, C 08:10', t2: 'A 09:00, B 09:07, C 09:12', t3: 'A 10:00, B 10:05, C 10:10' },
  });
  const seen = { t1: 'A 08:00, B 08:04 08:07, C 08:12', t2: 'A 09:01, B 09:09', t3: 'A 10:00, C 10:30' };
  const trips = Object.entries(seen).map(([id, calls]) => seenTrip(timetable, id, calls));
  const history = await historyOf([lineDayFrom(timetable, trips)]);
  const rows = await runningTimeRows(...history, { by: [], only: {} }, { between: 'stops', percentile: 85 });

  expect(rows.sort((a, b) => (a.order ?? 0) - (b.order ?? 0))).toMatchObject([
    { count: 2, planned: 360, mean: 360, p50: 240, p90: 480, lost: 90 },
    { count: 1, planned: 300, mean: 300, lost: 0 },
  ]);
});

const stops = [...'ABCDEFX'].map((stop_id, index) => ({
  stop_id,
  stop_lat: 60 + (stop_id === 'X' ? 1.5 : index) / 100,
  stop_lon: 25,
}));

it.each([
  { behaviour: 'a short turn lies on the full line', variants: ['BC', 'ABCD'], expected: 'A0 B1112 C2224 D3336' },
  {
    behaviour: 'a stop that one variant adds comes between its neighbours',
    variants: ['ABCD', 'BXC'],
    expected: 'A0 B1112 X1668 C2224 D3336',
  },
  {
    behaviour: 'variants extend the line at both ends',
    variants: ['BCDE', 'AB', 'EF'],
    expected: 'A0 B1112 C2224 D3336 E4448 F5560',
  },
  { behaviour: 'a loop comes to its first stop again', variants: ['ABCA', 'CA'], expected: 'A0 B1112 C2224 A4448' },
])('$behaviour', async ({ variants, expected }) => {
  const callsOf = (variant: string) => [...variant].map((stop, index) => `${stop} 08:0${index}`).join();
  const timetable = await timetableFrom({
    stops,
    calls: Object.fromEntries(variants.map((variant) => [variant, callsOf(variant)])),
  });
  const { dayTrips } = lineDayFrom(timetable, []);
  const axis = lineAxisOf(dayTrips, timetable);

  expect(axis.stops.map(({ stop, metres }) => `${stop}${metres}`).join(' ')).toBe(expected);
  for (const dayTrip of dayTrips) {
    const places = axis.placesOf(dayTrip);
    expect(places.map((place) => axis.stops[place]?.stop).join('')).toBe(dayTrip.tripId);
    expect(places).toEqual(places.toSorted());
  }
});
