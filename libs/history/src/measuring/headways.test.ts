import { historyOf } from '@linepulse/tools/testing/figures';
import { lineDayFrom, seenTrip } from '@linepulse/tools/testing/history';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';
import { headwayRows } from '../questions/headways.ts';
import type { LineDay } from './line-day.ts';

async function headwaysAt(station: string, day: LineDay) {
  return (await headwayRows(...(await historyOf([day])), { by: [], only: { station: new Set([station]) } }))[0];
}

const timetabled = await timetableFrom({
  calls: { t0: 'A 08:00, B 08:30', t1: 'A 08:10, B 08:40', t2: 'A 08:20, B 08:50' },
});
const byFrequency = await timetableFrom({
  calls: { f: 'A 00:00, B 00:30' },
  frequencies: [{ trip_id: 'f', start_time: '08:00:00', end_time: '08:30:00', headway_secs: 600 }],
});

const SERVICES = [
  { name: 'by a timetable', timetable: timetabled, nameOf: (run: number) => ({ id: `t${run}`, startTime: null }) },
  { name: 'by frequency', timetable: byFrequency, nameOf: (run: number) => ({ id: 'f', startTime: `08:${run}0:00` }) },
];

describe.each(SERVICES)('buses planned every ten minutes $name', ({ timetable, nameOf }) => {
  it.each([
    {
      behaviour: 'headways of 2 and 18 minutes are bunched and gapped, and the wait is 8.2 minutes',
      runs: ['A 08:00', 'A 08:02', 'A 08:20'],
      expected: {
        count: 2,
        meanHeadway: 600,
        plannedHeadway: 600,
        bunched: 1,
        gapped: 1,
        meanWait: 492,
        plannedWait: 300,
        excessWait: 192,
      },
    },
    {
      behaviour: '25 % and 150 % are neither',
      runs: ['A 08:05', 'A 08:07:30', 'A 08:22:30'],
      expected: { count: 2, bunched: 0, gapped: 0 },
    },
    {
      behaviour: 'one that is never seen leaves no headway, unless no single run is planned',
      runs: ['A 08:00', null, 'A 08:20'],
      expected:
        timetable === timetabled
          ? { count: 0, meanWait: null }
          : { count: 1, meanHeadway: 1_200, plannedHeadway: 600, gapped: 1 },
    },
    {
      behaviour: 'one that passed this stop unseen leaves none',
      runs: ['A 08:00', 'B 08:40', 'A 08:20'],
      expected: { count: 0 },
    },
    {
      behaviour: 'a cancelled one is a real gap',
      runs: ['A 08:00', 'cancelled', 'A 08:20'],
      expected: { count: 1, meanHeadway: 1_200, gapped: 1, meanWait: 600, excessWait: 300 },
    },
    {
      behaviour: 'so is one that skips the stop',
      runs: ['A 08:00', 'A skipped, B 08:40', 'A 08:20'],
      expected: { count: 1, gapped: 1 },
    },
    {
      behaviour: 'overtaking changes the order, not the plan',
      runs: ['A 08:11', 'A 08:10', 'A 08:20'],
      expected: { count: 2, meanHeadway: 300, plannedHeadway: 600, bunched: 1, gapped: 0 },
    },
    {
      behaviour: 'none is measured across an outage',
      runs: ['A 08:00', 'A 08:10', 'A 08:22'],
      watched: ['07:00-08:02', '08:08-09:00'],
      expected: { count: 1, meanHeadway: 720 },
    },
  ])('$behaviour', async ({ runs, watched, expected }) => {
    const seen = runs.flatMap((calls, run) => {
      const { id, startTime } = nameOf(run);
      if (calls === 'cancelled') return seenTrip(timetable, id, '', { startTime, status: 'cancelled' });
      return calls === null ? [] : seenTrip(timetable, id, calls, { startTime });
    });
    expect(await headwaysAt('A', lineDayFrom(timetable, seen, watched))).toMatchObject(expected);
  });
});

it('plans no departure for a deleted trip', async () => {
  const seen = [
    seenTrip(timetabled, 't0', 'A 08:00'),
    seenTrip(timetabled, 't1', '', { status: 'deleted' }),
    seenTrip(timetabled, 't2', 'A 08:20'),
  ];
  expect(await headwaysAt('A', lineDayFrom(timetabled, seen))).toMatchObject({
    count: 1,
    plannedHeadway: 1_200,
    gapped: 0,
  });
});

it('takes a pause in service by frequency as planned', async () => {
  const span = (hour: string) => ({
    trip_id: 'f',
    start_time: `${hour}:00:00`,
    end_time: `${hour}:10:00`,
    headway_secs: 600,
  });
  const peaks = await timetableFrom({ calls: { f: 'A 00:00, B 00:30' }, frequencies: [span('08'), span('16')] });
  const seen = ['08', '16'].map((hour) => seenTrip(peaks, 'f', `A ${hour}:00`, { startTime: `${hour}:00:00` }));
  expect(await headwaysAt('A', lineDayFrom(peaks, seen))).toMatchObject({ gapped: 0, excessWait: 0 });
});

it('counts an added trip, and no arrival at the last stop', async () => {
  const seen = [seenTrip(timetabled, 't0', 'A 08:00, B 08:30'), seenTrip(timetabled, 't1', 'A 08:10, B 08:40')];
  const day = lineDayFrom(timetabled, [...seen, seenTrip(timetabled, 'extra', 'A 08:02', { added: true })]);
  expect(await headwaysAt('A', day)).toMatchObject({ count: 2, meanHeadway: 300, plannedHeadway: 600, bunched: 1 });
  expect(await headwaysAt('B', day)).toMatchObject({ count: 0 });
});

it('measures headways without a timetable, but not across a trip that passed unseen', async () => {
  const runs = ['A 08:00, B 08:02, C 08:04', 'A 08:04, C 08:08', 'A 08:10, B 08:12, C 08:14'];
  const day = lineDayFrom(
    null,
    runs.map((calls, run) => seenTrip(null, `x${run}`, calls)),
  );
  expect(await headwaysAt('A', day)).toMatchObject({
    count: 2,
    meanHeadway: 300,
    meanWait: 156,
    bunched: null,
    excessWait: null,
  });
  expect(await headwaysAt('B', day)).toMatchObject({ count: 0 });
});
