import { findTripByStart, type Timetable } from '@linepulse/timetable';
import type { TripSpec } from '@linepulse/tools/testing/feeds';
import { march, readFeed } from '@linepulse/tools/testing/snapshots';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';

const MORNING = 'A 08:00, B 08:10, C 08:20';
const runs = (service_id: string, ...days: number[]) =>
  days.map((day) => ({ service_id, date: 20270300 + day, exception_type: 1 }));

const timetable = await timetableFrom({
  calls: {
    t1: MORNING,
    back: MORNING,
    sunday: MORNING,
    twin1: MORNING,
    twin2: MORNING,
    shuttle: MORNING,
    lone: 'A 08:00',
    night: 'A 25:10, B 25:20, C 25:30',
    early: 'A 00:05, B 00:15',
    long: 'A 06:00, B 20:00',
  },
  trips: [
    { trip_id: 't1', direction_id: 0 },
    { trip_id: 'back', direction_id: 1 },
    { trip_id: 'sunday', direction_id: 0, service_id: 'sunday' },
    ...['twin1', 'twin2'].map((trip_id) => ({ trip_id, route_id: 'r2', direction_id: 0 })),
    ...['shuttle', 'lone'].map((trip_id) => ({ trip_id, route_id: 'r3' })),
    { trip_id: 'long', service_id: 'sunday' },
  ],
  frequencies: [{ trip_id: 'shuttle', start_time: '08:00:00', end_time: '12:00:00', headway_secs: 720 }],
  calendar_dates: [...runs('daily', 9, 10, 11, 12), ...runs('sunday', 14)],
});

const tripsAt = (time: number, trips: TripSpec[], timetables: Timetable[] = [timetable]) =>
  readFeed({ time, trips }, ...timetables).snapshot.trips;
const morningTrip = (trip: TripSpec, timetables?: Timetable[]) =>
  tripsAt(march('08:05'), [{ stops: [{ stop: 'B', time: march('08:13') }], ...trip }], timetables)[0];

const START = { line: 'r1', direction: 0, startDate: '20270310', startTime: '08:00:00' };
const FEED_ALONE = { timetableId: null, delay: null };

describe('a night trip whose times a spreadsheet has wrapped', () => {
  const stops = [{ stop: 'B', time: march('00:17', 11) }];
  const read = (startDate: string) =>
    readFeed({ time: march('00:10', 11), trips: [{ tripId: 'early', startDate, stops }] }, timetable);

  it('is measured on the day that it runs, and a finding names the cause', () => {
    expect(read('20270310').snapshot.trips).toMatchObject([{ status: 'running', delay: 120 }]);
    expect(JSON.stringify(read('20270310'))).toContain('wrapped-night-trips');
  });

  it('is not seen in a trip of the early morning', () => {
    expect(JSON.stringify(read('20270311'))).not.toContain('wrapped-night-trips');
  });
});

describe('step 1: finding the trip', () => {
  it("finds it by id, and takes the timetable's line", () => {
    expect(morningTrip({ tripId: 't1', line: 'other', startTime: '08:00:00' })).toMatchObject({
      key: 't1~20270310',
      line: 'r1',
      direction: 0,
      timetableId: timetable.id,
      delay: 180,
    });
  });

  it.each<TripSpec>([{}, { tripId: 'unknown' }, { startTime: '8:00:00', startDate: '2027-03-10' }])(
    'finds the one trip that day with its route, direction and start, given also %o',
    (more) =>
      expect(morningTrip({ ...START, ...more })).toMatchObject({ key: 't1~20270310', tripId: 't1', delay: 180 }),
  );

  it.each<[string, TripSpec]>([
    ['two trips fit', { ...START, line: 'r2' }],
    ['both directions fit', { ...START, direction: undefined }],
    ['none runs that day', { ...START, startDate: '20270313' }],
    ['no date is sent', { ...START, startDate: undefined }],
    ['its id only begins like a known one', { tripId: 't1_v2' }],
    ['it has one stop time', { tripId: 'lone' }],
  ])('reads it from the feed alone when %s', (_, trip) => expect(morningTrip(trip)).toMatchObject(FEED_ALONE));

  it('finds a start past midnight for other kinds of feed', () => {
    const start = { line: 'r1', direction: 0, serviceDate: '20270310', startSeconds: 25 * 3600 + 600 };
    expect(findTripByStart([timetable], start)?.planned.id).toBe('night');
    expect(findTripByStart([timetable], { ...start, startSeconds: 3600 + 600 })).toBeNull();
  });

  it('takes the first timetable that knows the trip, preferring one in which it runs that day', async () => {
    const later = 'A 08:01, B 08:11, C 08:21';
    const other = await timetableFrom({ calls: { t1: later, sunday: later, fresh: later } });
    const idFor = (tripId: string, startDate?: string) =>
      morningTrip({ tripId, startDate }, [timetable, other])?.timetableId;
    expect([idFor('t1'), idFor('fresh'), idFor('sunday')]).toEqual([timetable.id, other.id, other.id]);
    expect(idFor('t1', '19990101')).toBe(timetable.id);
  });
});

describe('step 2: the service date', () => {
  const timed = [{ stop: 'B', time: march('01:22', 11) }];
  const delayed = [{ stop: 'B', delay: 120 }];

  it.each<[string, number, TripSpec, string]>([
    ['the day before, for a trip past midnight', march('01:15', 11), { tripId: 'night' }, '20270310'],
    ['the day after, for a trip about to leave', march('23:55'), { tripId: 'early' }, '20270311'],
    [
      'the day of the first stop time, not of the snapshot',
      march('08:05'),
      { tripId: 't1', stops: [{ stop: 'B', time: march('08:10', 12) }] },
      '20270312',
    ],
    ['a day on which the trip runs, over a nearer one', march('21:00', 13), { tripId: 'long' }, '20270314'],
    ['the nearest day, if the trip runs on none near', march('23:00'), { tripId: 'sunday' }, '20270311'],
    [
      'what the times show, if the date sent is no date',
      march('08:05'),
      { tripId: 't1', startDate: '20271345' },
      '20270310',
    ],
  ])('without a start date is %s', (_, time, trip, serviceDate) => {
    expect(tripsAt(time, [trip])).toMatchObject([{ serviceDate }]);
  });

  it.each<[string, number, TripSpec, string]>([
    ['the day before, if its stop times are', march('01:15', 11), { stops: timed }, '20270310'],
    ['the day before, with only delays and within an hour', march('02:30', 11), { stops: delayed }, '20270310'],
    ['that date, with only delays and over an hour off', march('02:31', 11), { stops: delayed }, '20270311'],
    [
      "that date, with only delays, if it is not the snapshot's day",
      march('01:15', 11),
      { stops: delayed, startDate: '20270312' },
      '20270312',
    ],
    ['the day before, for a cancellation within an hour', march('01:15', 11), { relationship: 'CANCELED' }, '20270310'],
    ['that date, for one that is made ahead', march('09:00', 11), { relationship: 'CANCELED' }, '20270311'],
    ['that date, when it is within 12 hours', march('14:00', 11), { stops: delayed }, '20270311'],
  ])('with a start date is %s', (_, time, trip, serviceDate) => {
    expect(tripsAt(time, [{ tripId: 'night', startDate: '20270311', ...trip }])).toMatchObject([{ serviceDate }]);
  });

  it('leaves the delay of a night trip right whichever date is sent', () => {
    for (const startDate of [undefined, '20270310', '20270311']) {
      const trips = tripsAt(march('01:15', 11), [{ tripId: 'night', startDate, stops: timed }]);
      expect(trips).toMatchObject([{ key: 'night~20270310', delay: 120 }]);
    }
  });

  it('counts from noon minus 12 hours on the day the clocks change', async () => {
    const helsinki = await timetableFrom({ timeZone: 'Europe/Helsinki', calls: { t1: MORNING } });
    const trip = { tripId: 't1', stops: [{ stop: 'B', time: march('05:11', 28) }] };
    expect(tripsAt(march('05:05', 28), [trip], [helsinki])).toMatchObject([{ serviceDate: '20270328', delay: 60 }]);
  });
});

describe('trips that the timetable does not measure', () => {
  it.each(['ADDED', 'NEW', 'DUPLICATED', 'REPLACEMENT', 'UNSCHEDULED', 42] as const)(
    'reads relationship %s from the feed alone, even under a known id',
    (relationship) =>
      expect(morningTrip({ tripId: 't1', relationship })).toMatchObject({ ...FEED_ALONE, status: 'running' }),
  );

  it('names a duplicated trip by its properties, on the line of its original', () => {
    const properties = { tripId: 't1-extra', startDate: '20270310', startTime: '08:03:00' };
    expect(morningTrip({ tripId: 't1', relationship: 'DUPLICATED', properties })).toMatchObject({
      key: 't1-extra~20270310~08:03:00',
      line: 'r1',
    });
  });

  it.each(['t1', 't1-extra'])('counts a duplicated trip once when it is also ADDED as %s', (tripId) => {
    const start = { startDate: '20270310', startTime: '08:03:00' };
    const trips = tripsAt(march('08:05'), [
      { tripId, relationship: 'ADDED', ...start },
      { tripId: 't1', relationship: 'DUPLICATED', properties: { tripId: 't1-extra', ...start } },
      { tripId: 't1', relationship: 'ADDED', ...start, startTime: '08:04:00' },
    ]);
    expect(trips.map(({ key }) => key)).toEqual(['t1-extra~20270310~08:03:00', 't1~20270310~08:04:00']);
  });

  it('tells the runs of a frequency trip apart by their starts, else by their vehicles', () => {
    const names = [{ startTime: '09:00:00' }, { startTime: '09:12:00' }, { vehicleId: 'v1' }, { vehicleId: 'v2' }];
    const stops = [{ stop: 'B', time: march('09:20') }];
    const trips = tripsAt(
      march('09:15'),
      names.map((name) => ({ tripId: 'shuttle', stops, ...name })),
    );
    expect(trips).toMatchObject(names.map(() => ({ ...FEED_ALONE, line: 'r3' })));
  });

  it('names a trip without an id by its route, direction, date and start', () => {
    const trips = tripsAt(march('08:05'), [START, { ...START, direction: 1 }, { ...START, startTime: '8:00:00' }], []);
    expect(trips.map(({ key }) => key)).toEqual(['~r1~0~20270310~08:00:00', '~r1~1~20270310~08:00:00']);
  });
});

describe('two updates for one instance', () => {
  it.each([
    { first: 100, second: 200, winner: 2 },
    { first: 200, second: 100, winner: 1 },
    { first: 100, second: 100, winner: 1 },
    { first: undefined, second: undefined, winner: 1 },
  ])('with timestamps $first and $second, update $winner wins', ({ first, second, winner }) => {
    const trips = [
      { tripId: 't1', timestamp: first, delay: 1 },
      { ...START, timestamp: second, delay: 2 },
    ];
    expect(readFeed({ time: march('08:05'), trips }, timetable).snapshot).toMatchObject({
      trips: [{ delay: winner }],
      rejects: [{ entity: 'trip', outcome: 'skipped', reason: 'repeated-trip' }],
    });
  });
});
