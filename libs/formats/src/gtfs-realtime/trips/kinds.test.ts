import type { StopSpec, TripSpec } from '@linepulse/tools/testing/feeds';
import { march, readFeed } from '@linepulse/tools/testing/snapshots';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';
import { openFeed } from '../feed.ts';
import { readSnapshot } from '../snapshot.ts';

const timetable = await timetableFrom({
  calls: {
    before: 'A 07:40, B 07:50, C 08:00',
    t1: 'A 08:00, B 08:10, C 08:20',
    weekday: 'A 09:00, B 09:10',
    holiday: 'A 09:00, B 09:10',
    waits: 'A 10:00, B 10:05 10:10, C 10:15',
    night: 'A 25:10, B 25:20',
    exact: 'A 00:00, B 00:10, C 00:20',
    slipped: 'A 11:00, B 35:10, C 11:20, D 11:30',
  },
  trips: [{ trip_id: 'weekday', service_id: 'other' }],
  frequencies: [{ trip_id: 'exact', start_time: '08:00:00', end_time: '09:00:00', headway_secs: 600, exact_times: 1 }],
  calendar_dates: [
    { service_id: 'daily', date: 20270310, exception_type: 1 },
    { service_id: 'other', date: 20270309, exception_type: 1 },
  ],
});

const DAY = { line: 'r1', startDate: '20270310' };
const read = (clock: string, trip: TripSpec) => readFeed({ time: march(clock), trips: [trip] }, timetable);
const tripAt = (clock: string, trip: TripSpec) => read(clock, trip).snapshot.trips[0];
const atB = (clock: string): StopSpec[] => [{ stop: 'B', time: march(clock) }];

describe('an id that the rest of the name contradicts', () => {
  it.each<[string, string, TripSpec, string, string | undefined]>([
    [
      'gives way to the trip with that start',
      '08:11',
      { tripId: 'before', startTime: '08:00:00' },
      't1',
      'other-start-time',
    ],
    ['stands where no trip has that start', '08:11', { tripId: 't1', startTime: '08:01:00' }, 't1', 'other-start-time'],
    ['is not one that is under a minute off', '08:11', { tripId: 't1', startTime: '08:00:59' }, 't1', undefined],
    [
      'gives way to the trip that runs that day',
      '09:11',
      { tripId: 'weekday', startTime: '09:00:00' },
      'holiday',
      'trip-not-running',
    ],
    ['stands where no start is sent', '09:11', { tripId: 'weekday' }, 'weekday', 'trip-not-running'],
  ])('%s', (_, clock, name, tripId, code) => {
    const { snapshot, findings } = read(clock, { ...DAY, ...name, stops: atB(clock) });
    expect(snapshot.trips).toMatchObject([{ tripId, delay: 60 }]);
    expect(findings.map((finding) => finding.code)).toEqual(code ? [code] : []);
  });

  it('is not a start past midnight that is written by the clock', () => {
    const trips = [{ ...DAY, tripId: 'night', startTime: '01:10:00', delay: 5 }];
    expect(readFeed({ time: march('01:15', 11), trips }, timetable).findings).toEqual([]);
  });
});

describe('a modified trip', () => {
  it('is the trip that it affects, whatever its stops are now numbered', () => {
    const modifiedTrip = { modificationsId: 'detour', affectedTripId: 't1', startDate: '20270310' };
    const stops = [{ stop: 'B', sequence: 3, time: march('08:12') }];
    expect(tripAt('08:05', { modifiedTrip, stops })).toMatchObject({ key: 't1~20270310', stop: 'B', delay: 120 });
  });
});

describe('a plan that is moved to the start of a run', () => {
  const copy = { tripId: 't1', relationship: 'DUPLICATED' } as const;
  const properties = { tripId: 'copy', startDate: '20270310', startTime: '08:30:00' };

  it.each<[string, TripSpec, string]>([
    ['exact_times', { ...DAY, tripId: 'exact', startTime: '08:30:00' }, 'exact~20270310~08:30:00'],
    ['DUPLICATED', { ...copy, properties }, 'copy~20270310~08:30:00'],
  ])('measures a trip that is %s', (_, name, key) => {
    const delayed = { ...name, stops: [{ stop: 'A', delay: 30 }] };
    expect(tripAt('08:05', delayed)).toMatchObject({ key, status: 'upcoming', stop: 'A', delay: 30 });
    expect(tripAt('08:35', { ...name, stops: atB('08:44') })).toMatchObject({ key, status: 'running', delay: 240 });
    expect(tripAt('08:51', delayed)).toMatchObject({ key, status: 'finished' });
  });

  it('needs a start time', () => {
    expect(tripAt('08:05', { ...DAY, tripId: 'exact', stops: atB('08:12') })).toMatchObject({ delay: null });
  });
});

describe.each(['NEW', 'REPLACEMENT'] as const)('a %s trip', (relationship) => {
  it('is late against its own scheduled time, before any delay that is sent', () => {
    const stops = [{ stop: 'B', time: march('08:44'), scheduledTime: march('08:40'), delay: 0 }];
    expect(tripAt('08:35', { tripId: 't1', relationship, stops })).toMatchObject({ status: 'running', delay: 240 });
  });

  it('is cancelled by skipping every stop only if it is new', () => {
    const stops = ['A', 'B'].map((stop): StopSpec => ({ stop, relationship: 'SKIPPED' }));
    expect(tripAt('08:05', { tripId: 'x', relationship, stops })?.status).toBe(
      relationship === 'NEW' ? 'cancelled' : 'unknown',
    );
  });
});

describe('stops', () => {
  it('go by their sequence where they have been assigned another', () => {
    const stops = [{ stop: 'B2', assignedStop: 'B2', sequence: 2, time: march('08:13') }];
    const { snapshot, findings } = read('08:05', { tripId: 't1', stops });
    expect(snapshot.trips).toMatchObject([{ stop: 'B', delay: 180 }]);
    expect(findings).toEqual([]);
  });

  it.each([
    { atB: 240, atC: 30, delay: 30 },
    { atB: 420, atC: 0, delay: 120 },
    { atB: 240, atC: 300, delay: 240 },
  ])('let a planned wait take up an arrival $atB s late when the next is $atC s late', ({ atB, atC, delay }) => {
    const stops = [
      { stop: 'B', arrival: { delay: atB } },
      { stop: 'C', arrival: { delay: atC } },
    ];
    expect(tripAt('10:06', { tripId: 'waits', stops })).toMatchObject({ stop: 'B', delay });
  });

  it("have the trip's delay up to the first with its own", () => {
    const trip = { tripId: 't1', delay: 400, stops: [{ stop: 'C', delay: 0 }] };
    expect(tripAt('08:05', trip)).toMatchObject({ stop: 'A', delay: 400 });
    expect(tripAt('08:17', trip)).toMatchObject({ stop: 'C', delay: 0 });
  });

  it('keep their planned times beside one that is mistyped a day late', () => {
    const stops = [{ stop: 'C', time: march('11:21') }];
    expect(tripAt('11:15', { ...DAY, tripId: 'slipped', stops })).toMatchObject({ status: 'running', delay: 60 });
    expect(timetable.findings.map(({ code }) => code)).toEqual(['times-a-day-late']);
  });
});

it('reads the newer fields from JSON too', () => {
  const event = { time: String(march('08:04')), scheduled_time: march('08:03') };
  const updates = [
    {
      trip: { modified_trip: { affected_trip_id: 't1', start_date: '20270310' } },
      stop_time_update: [
        { stop_sequence: 2, stop_id: 'B2', stop_time_properties: { assigned_stop_id: 'B2' }, arrival: { delay: 9 } },
      ],
    },
    { trip: { trip_id: 'x', schedule_relationship: 'NEW' }, stop_time_update: [{ stop_id: 'A', departure: event }] },
    { trip: { trip_id: 'y' }, stop_time_update: [{ stop_id: 'A', departure: { ...event, uncertainty: 300 } }] },
  ];
  const entity = updates.map((trip_update, id) => ({ id, trip_update }));
  const feed = openFeed(Buffer.from(JSON.stringify({ header: {}, entity })));
  expect(readSnapshot(feed, march('08:05'), [timetable]).snapshot.trips).toMatchObject([
    { tripId: 't1', stop: 'B', delay: 9 },
    { delay: 60, calls: [{ plannedDeparture: march('08:03') }] },
    { calls: [] },
  ]);
});
