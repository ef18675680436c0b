import { historyOf } from '@linepulse/tools/testing/figures';
import { lineDayFrom, seenTrip } from '@linepulse/tools/testing/history';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { expect, it } from 'vitest';
import { TOPICS } from './topics.ts';

const timetable = await timetableFrom({ calls: { t1: 'A 08:00, B 08:10', t2: 'A 08:10, B 08:20' } });
const trips = [seenTrip(timetable, 't1', 'A 08:00, B 08:12'), seenTrip(timetable, 't2', 'A 08:02, B 08:16')];
for (const visit of trips.flatMap(({ visits }) => visits))
  Object.assign(visit, { occupancy: 'FULL', occupancyPercent: 90 });

it.each([
  { about: 'running-times', by: ['band'], row: /Stop A +Stop B +06-09 +2 +[\d.]+ km\/h +180 s +600 s +– +780 s +0 s$/ },
  { about: 'headways', by: ['station'], row: /^Stop A +1 +120 s +600 s +100.0 % +0.0 % +60 s +-240 s +0 s$/ },
  { about: 'crowding', by: ['hour'], row: /^08:00 +4 +90.0 % +100.0 % +0.0 points$/ },
] as const)('prints $about, here beside the same period', async ({ about, by, row }) => {
  const [history, period] = await historyOf([lineDayFrom(timetable, trips)]);
  const answer = TOPICS[about].prepare({ about, by: [...by], format: 'table', dataDir: '' });
  const { screen } = await answer({ history, period, other: period, only: {} });
  expect(await screen()).toEqual([expect.stringMatching(/Change$/), expect.stringMatching(row)]);
});
