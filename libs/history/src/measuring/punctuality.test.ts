import { range } from '@linepulse/base';
import { gtfsTime } from '@linepulse/model';
import {
  Coverage,
  delayOfVisit,
  type FeedCoverage,
  hashOfLine,
  newWatchState,
  type TripRecord,
  watch,
} from '@linepulse/observing';
import { historyOf } from '@linepulse/tools/testing/figures';
import { lineDayFrom, seenTrip, timeOn } from '@linepulse/tools/testing/history';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';
import { DEFAULT_STANDARD, punctualityRows, type Standard } from '../questions/punctuality.ts';
import { dayKindOf, type Facet } from '../questions/selection.ts';
import { type LineDay, lineDayOf } from './line-day.ts';
import { dayTripsSeen } from './seen-trips.ts';

async function figures(
  day: LineDay,
  { by = [], now, ...limits }: Partial<Standard> & { by?: Facet[]; now?: number } = {},
) {
  return punctualityRows(...(await historyOf([day], now)), { by, only: {} }, { ...DEFAULT_STANDARD, ...limits });
}

const oneTrip = await timetableFrom({ calls: { t1: 'A 08:00, B 08:10 08:12, C 08:20' } });

describe('on time', () => {
  it.each([
    {
      behaviour: 'waiting at the first stop is not running early',
      seen: 'A 07:48 08:01',
      expected: { onTime: 1, meanDelay: 60 },
    },
    {
      behaviour: 'leaving 90 s early is early',
      seen: 'A 07:58:30',
      expected: { early: 1, onTime: 0, earlyLimit: 60, lateLimit: 300 },
    },
    { behaviour: 'both limits are on time', seen: 'A 07:59:00, B 08:17:00', expected: { onTime: 2, meanDelay: 120 } },
    {
      behaviour: 'a second past them is not',
      seen: 'A 07:58:59, B 08:17:01',
      expected: { early: 1, late: 1, onTimeShare: 0 },
    },
    { behaviour: 'the departure decides', seen: 'B 08:05 08:12', expected: { onTime: 1, meanDelay: 0 } },
    {
      behaviour: 'the last stop cannot be reached too early',
      seen: 'C 08:10',
      expected: { onTime: 1, meanDelay: -600 },
    },
    { behaviour: 'the last stop can be reached late', seen: 'C 08:25:01', expected: { late: 1 } },
    {
      behaviour: 'a trip that vanishes makes no more visits',
      seen: 'A 08:00',
      expected: { observed: 1, missed: 2, completeness: 0.3333 },
    },
    {
      behaviour: 'a skipped stop is counted apart',
      seen: 'A 08:00, B skipped, C 08:20',
      expected: { skipped: 1, missed: 0, planned: 3 },
    },
    {
      behaviour: 'a trip that was only listed is not never seen',
      seen: '',
      expected: { status: 'no-visits', tripsWithoutVisits: 1, tripsNeverSeen: 0 },
    },
  ])('$behaviour', async ({ seen, expected }) => {
    expect(await figures(lineDayFrom(oneTrip, [seenTrip(oneTrip, 't1', seen)]))).toMatchObject([expected]);
  });

  it('does not let an arrival stand in for the departure after a planned wait', async () => {
    const seen = seenTrip(oneTrip, 't1', 'A 08:06, B 08:16, C 08:24');
    for (const visit of seen.visits.slice(1)) visit.actualDeparture = null;
    expect(await figures(lineDayFrom(oneTrip, [seen]))).toMatchObject([{ observed: 2, late: 1, onTime: 1 }]);
    expect(seen.visits.map(delayOfVisit)).toEqual([360, null, 240]);
  });

  it('applies the limits and the choice of stops when reading, and never judges an interpolated time', async () => {
    const times = [
      ['08:00:00', 1],
      ['08:05:00', 0],
      ['', 0],
      ['08:20:00', 1],
    ] as const;
    const stop_times = times.map(([time, timepoint], index) => {
      return {
        trip_id: 't1',
        stop_id: 'ABCD'[index],
        stop_sequence: index + 1,
        arrival_time: time,
        departure_time: time,
        timepoint,
      };
    });
    const timetable = await timetableFrom({ stop_times });
    const day = lineDayFrom(timetable, [seenTrip(timetable, 't1', 'A 08:02, B 08:12, C 08:19, D 08:24')]);
    expect(await figures(day)).toMatchObject([{ planned: 2, onTime: 2, meanDelay: 180 }]);
    expect(await figures(day, { stops: 'all' })).toMatchObject([{ planned: 3, late: 1, meanDelay: 260 }]);
    expect(await figures(day, { lateSeconds: 180 })).toMatchObject([{ onTime: 1, late: 1 }]);
  });
});

describe('completeness', () => {
  it('shows 40 seen of 100, all on time, beside 10 cancelled', async () => {
    const callsOf = (trip: number) => `A ${gtfsTime(28_800 + 600 * trip)}, B ${gtfsTime(29_100 + 600 * trip)}`;
    const timetable = await timetableFrom({
      calls: Object.fromEntries(range(50).map((trip) => [`t${trip}`, callsOf(trip)])),
    });
    const ran = range(20).map((trip) => seenTrip(timetable, `t${trip}`, callsOf(trip)));
    const cancelled = range(5).map((trip) => seenTrip(timetable, `t${20 + trip}`, '', { status: 'cancelled' }));
    expect(await figures(lineDayFrom(timetable, [...ran, ...cancelled]))).toMatchObject([
      {
        onTimeShare: 1,
        completeness: 0.4,
        cancelled: 10,
        missed: 50,
        tripsPlanned: 50,
        tripsCancelled: 5,
        tripsNeverSeen: 25,
      },
    ]);
  });

  it.each([
    {
      behaviour: 'a trip in watched time was never seen',
      watched: ['07:00-09:00'],
      expected: { status: 'never-seen', missed: 3, tripsNeverSeen: 1 },
    },
    {
      behaviour: 'one before the first snapshot is not missing',
      watched: ['08:21-09:00'],
      expected: { status: 'not-watched', unwatched: 3, tripsPlanned: 0 },
    },
    {
      behaviour: 'nor one that may only be late at the last',
      watched: ['07:00-08:04'],
      expected: { planned: 0, tripsNeverSeen: 0 },
    },
    {
      behaviour: 'nor one in an outage',
      watched: ['07:00-07:55', '08:25-09:00'],
      expected: { planned: 0, unwatched: 3, completeness: null },
    },
    {
      behaviour: 'an outage excuses only its own stops',
      watched: ['07:00-08:06', '08:15-09:00'],
      expected: { missed: 2, unwatched: 1 },
    },
  ])('$behaviour', async ({ watched, expected }) => {
    expect(await figures(lineDayFrom(oneTrip, [], watched))).toMatchObject([expected]);
  });

  it('expects a late trip late, and tells what is still to come', async () => {
    const day = lineDayFrom(oneTrip, [seenTrip(oneTrip, 't1', 'A 08:20')], ['07:00-08:30']);
    expect(await figures(day, { now: timeOn('08:30') })).toMatchObject([
      { planned: 1, completeness: 1, upcoming: 2, unwatched: 0 },
    ]);
  });
});

describe('the plan', () => {
  it('counts a trip past midnight in its service day, by the local clock on the night that it changes', async () => {
    const timetable = await timetableFrom({ timeZone: 'Europe/Helsinki', calls: { t1: 'A 23:50, B 26:50, C 27:10' } });
    const seen = seenTrip(timetable, 't1', 'A 23:50, B 26:50, C 27:10', { serviceDate: '20260328' });
    const rows = await figures(lineDayFrom(timetable, [seen]), { by: ['day', 'dayKind', 'hour'] });
    expect(rows.sort((a, b) => (a.hour ?? 0) - (b.hour ?? 0))).toMatchObject(
      [2, 4, 23].map((hour) => ({ day: '2026-03-28', dayKind: 'saturday', hour, onTime: 1 })),
    );
    expect(['20260329', '20260330'].map((date) => dayKindOf(date))).toEqual(['sunday', 'weekday']);
  });

  it('knows a trip that the feed still calls by its id in the release before', async () => {
    const renamed = await timetableFrom({ calls: { new1: 'A 08:00, B 08:10 08:12, C 08:20' } });
    const day = lineDayFrom(renamed, []);
    const dayTrips = dayTripsSeen(seenTrip(oneTrip, 't1', 'A 08:01'), day, oneTrip);
    expect(await figures(lineDayOf(day, 'r1', dayTrips, day.coverage))).toMatchObject([
      { tripsPlanned: 1, tripsNeverSeen: 0, onTime: 1 },
    ]);
  });

  it.each([
    { exact_times: 1, expected: { status: 'measured', onTime: 1, late: 1, planned: 6, tripsNeverSeen: 2 } },
    {
      exact_times: 0,
      expected: { status: 'frequency-based', onTimeShare: null, planned: null, tripsPlanned: 3, tripsNeverSeen: 2 },
    },
  ])('judges runs by frequency only if their times are exact ($exact_times)', async ({ exact_times, expected }) => {
    const frequencies = [
      { trip_id: 'f', start_time: '08:00:00', end_time: '08:30:00', headway_secs: 600, exact_times },
    ];
    const timetable = await timetableFrom({ calls: { f: 'A 00:00, B 00:05' }, frequencies });
    const seen = seenTrip(timetable, 'f', 'A 08:11, B 08:21', { startTime: '08:10:00' });
    expect(await figures(lineDayFrom(timetable, [seen]))).toMatchObject([expected]);
  });

  it('gives no figures for a trip that it does not have', async () => {
    const day = lineDayFrom(null, [seenTrip(null, 'x', 'A 08:00'), seenTrip(null, 'y', '', { status: 'cancelled' })]);
    expect(await figures(day)).toMatchObject([
      { onTime: null, planned: null, tripsPlanned: null, tripsExtra: 1, tripsCancelled: 1 },
    ]);
  });
});

describe('which calls count', () => {
  const rowsOf = (trip_id: string, more: object[]) =>
    more.map((columns, index) => {
      const time = `08:0${index}:00`;
      return {
        trip_id,
        stop_id: 'ABC'[index],
        stop_sequence: index + 1,
        arrival_time: time,
        departure_time: time,
        ...columns,
      };
    });

  it('is every stop on a trip without timepoints, beside a trip that has some', async () => {
    const marks = (...timepoints: number[]) => timepoints.map((timepoint) => ({ timepoint }));
    const timetable = await timetableFrom({
      stop_times: [...rowsOf('t1', marks(1, 0, 1)), ...rowsOf('t2', marks(0, 0, 0))],
    });
    const seen = [
      seenTrip(timetable, 't1', 'A 08:00, B 08:01, C 08:02'),
      seenTrip(timetable, 't2', 'A 08:08, B 08:09, C 08:10'),
    ];
    expect(await figures(lineDayFrom(timetable, seen))).toMatchObject([{ planned: 5, onTime: 2, late: 3 }]);
  });

  it('is none where nobody may board or alight', async () => {
    const access = [
      [0, 1],
      [1, 1],
      [1, 0],
    ].map(([pickup_type, drop_off_type]) => ({ pickup_type, drop_off_type }));
    const timetable = await timetableFrom({ stop_times: rowsOf('t1', access) });
    const day = lineDayFrom(timetable, [seenTrip(timetable, 't1', 'A 08:00, B 07:55, C 08:02')]);
    expect(await figures(day, { stops: 'all' })).toMatchObject([{ planned: 2, onTime: 2, early: 0 }]);
  });
});

describe('kinds of trip', () => {
  const figuresOf = async (...seen: TripRecord[]) => (await figures(lineDayFrom(oneTrip, seen)))[0];

  it('counts a deleted trip apart, and does not plan it', async () => {
    expect(await figuresOf(seenTrip(oneTrip, 't1', '', { status: 'deleted' }))).toMatchObject({
      ...{ tripsDeleted: 1, tripsCancelled: 0, tripsPlanned: 0, tripsNeverSeen: 0 },
      ...{ planned: 0, cancelled: 0, missed: 0 },
    });
  });

  it.each([
    { when: 'before it left', at: '07:30', expected: { missed: 1, skipped: 0 } },
    { when: 'under way', at: '08:14', expected: { missed: 0, skipped: 1 } },
  ])('does not take a trip that ran for cancelled, though that was said $when', async ({ at, expected }) => {
    const seen = seenTrip(oneTrip, 't1', 'A 08:00, B 08:12', { status: 'cancelled', statusAt: timeOn(at) });
    expect(await figuresOf(seen)).toMatchObject({
      tripsCancelled: 0,
      tripsObserved: 1,
      cancelled: 0,
      onTime: 2,
      ...expected,
    });
  });

  function replacement(calls: string, ...scheduled: string[]): TripRecord {
    const seen = seenTrip(null, 't1', calls, { isReplacement: true });
    for (const [call, visit] of seen.visits.entries()) {
      const time = scheduled[call];
      if (time) visit.plannedArrival = visit.plannedDeparture = timeOn(time);
    }
    return seen;
  }

  it.each([
    {
      behaviour: 'by its own times',
      seen: replacement('A 08:30, X 08:46, C 08:45', '08:30', '08:40', '08:50'),
      expected: { planned: 3, onTime: 2, late: 1 },
    },
    {
      behaviour: 'without taking the last stop seen for its last',
      seen: replacement('A 08:30, B 08:35', '08:30', '08:40'),
      expected: { planned: 2, early: 1 },
    },
    { behaviour: 'only where it has a time', seen: replacement('A 08:30, B 08:40', '08:30'), expected: { planned: 1 } },
    { behaviour: 'not at all without them', seen: replacement('A 08:30, B 08:40'), expected: { onTimeShare: null } },
  ])('lets a replacement fill its slot, and judges it $behaviour', async ({ seen, expected }) => {
    expect(await figuresOf(seen)).toMatchObject({ tripsPlanned: 1, tripsObserved: 1, tripsExtra: 0, ...expected });
  });

  it('takes a trip for extra on a day that the timetable does not run it', async () => {
    const seen = seenTrip(oneTrip, 't1', 'A 08:00', { serviceDate: '19990104' });
    expect(await figuresOf(seen)).toMatchObject({
      tripsExtra: 1,
      tripsPlanned: null,
      planned: null,
      onTimeShare: null,
    });
  });

  it('judges a trip of the release before by the times of the one in force', async () => {
    const slower = await timetableFrom({ calls: { t1: 'A 08:00, B 08:20, C 08:30' } });
    const day = lineDayFrom(slower, []);
    const dayTrips = dayTripsSeen(seenTrip(oneTrip, 't1', 'A 08:00, B 08:20, C 08:30'), day, oneTrip);
    expect(await figures(lineDayOf(day, 'r1', dayTrips, day.coverage))).toMatchObject([{ onTime: 3, meanDelay: 0 }]);
  });
});

describe('watched time', () => {
  const stretchesOf = (times: number[]) => {
    const state = newWatchState();
    const snapshot = (time: number) => ({
      type: 'snapshot' as const,
      time,
      changes: [],
      departed: [],
      passages: [],
      positionPassages: [],
    });
    return new Coverage(times.map((time) => watch(state, 'trips', snapshot(time)) ?? [0, 0])).stretches;
  };

  it('is broken by a silence that is long for the feed', () => {
    expect(stretchesOf([0, 180, 200, 381, 400]).join(' ')).toBe('0,200 381,400');
    expect(stretchesOf([0, 300, 600, 900, 1_801]).join(' ')).toBe('0,0 300,900 1801,1801');
  });

  it('follows the feeds that carry a line, and never a feed of alerts', () => {
    const feed = (until: number, ...lines: string[]): FeedCoverage => ({
      stretches: [[0, until]],
      lineHashes: new Set(lines.map(hashOfLine)),
    });
    const feeds = [feed(100, 'tram'), feed(200, 'bus'), feed(300)];
    expect(['tram', 'bus', 'unseen'].map((line) => Coverage.ofLine(feeds, line).stretches.join())).toEqual([
      '0,100',
      '0,200',
      '0,200',
    ]);
  });
});
