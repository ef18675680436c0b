import { isoTime, type Trip } from '@linepulse/model';
import { inBrief, networkWith } from '@linepulse/tools/testing/departures';
import { clock } from '@linepulse/tools/testing/journeys';
import { PATIENTLY, publish } from '@linepulse/tools/testing/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';

const runtimes = useRuntimes();
const startDate = '20260105';
const place = (stop_id: string, stop_lat: number, more = {}) => ({
  stop_id,
  stop_name: `Stop ${stop_id}`,
  stop_lat,
  stop_lon: 25,
  ...more,
});
const timetable = await timetableFrom({
  stops: [
    place('A', 60),
    place('S', 60.01, { location_type: 1 }),
    place('B', 60.01, { parent_station: 'S' }),
    place('B2', 60.0101, { parent_station: 'S' }),
    place('door', 60.01, { parent_station: 'S', location_type: 2 }),
    place('C', 60.02),
    place('D', 60.03),
  ],
  trips: [
    { trip_id: 't1', trip_headsign: 'North' },
    { trip_id: 't3', route_id: 'r2' },
  ],
  calls: {
    t1: 'A 08:00, B 08:04, C 08:08, D 08:12',
    t2: 'A 08:10, B 08:14, C 08:18, D 08:22',
    t3: 'D 08:20, C 08:24, B2 08:28, A 08:32',
    late: 'A 09:30, B 09:34, C 09:38, D 09:42',
  },
});
const time = clock('08:02');
const T1 = { tripId: 't1', startDate };
const T2 = { tripId: 't2', startDate };
const SCHEDULED = ['t1 B 08:04:00 scheduled', 't2 B 08:14:00 scheduled', 't3 B2 08:28:00 scheduled'];

describe('departures', () => {
  it('merges predictions into the timetable, and goes back to it when the feed dies', async () => {
    const { accept, board, departures, setClock, api } = await networkWith(runtimes, timetable);
    setClock(time);
    expect(await board('stop=S')).toEqual(SCHEDULED);
    await accept({ time, trips: [{ ...T1, timestamp: time - 20, stops: [{ stop: 'A', delay: 700 }] }] });
    expect(await board('stop=B')).toEqual([SCHEDULED[1], 't1 B 08:15:40 predicted 700', SCHEDULED[2]]);
    expect((await departures('stop=C'))[1]).toMatchObject({
      tripKey: 't1~20260105',
      line: 'r1',
      headsign: 'North',
      plannedTime: isoTime(clock('08:08')),
      source: 'feed',
      asOf: isoTime(time - 20),
      ageSeconds: 20,
    });
    expect(await board('stop=B2&scope=stop')).toEqual([SCHEDULED[2]]);
    expect(await board('stop=S&line=r2')).toEqual([SCHEDULED[2]]);
    expect(await board('stop=S&within=12m')).toEqual([SCHEDULED[1]]);
    expect(await board('stop=S&within=2h')).toHaveLength(4);
    expect(await board('stop=D')).toEqual(['t3 D 08:20:00 scheduled']);
    expect(await board('stop=D&arrivals=true&line=r1')).toEqual([
      't2 D 08:22:00 scheduled',
      't1 D 08:23:40 predicted 700',
    ]);
    setClock(time + 121);
    expect(await departures('stop=C&within=5m')).toMatchObject([{ status: 'scheduled', delay: null, asOf: null }]);
    const statuses = ['', 'stop=nowhere', 'stop=A&within=25h', 'stop=A&within=0'].map(
      async (query) => (await api.fetch(`departures?${query}`)).status,
    );
    expect(await Promise.all(statuses)).toEqual([400, 404, 400, 400]);
  });

  it('tells of each kind of trip and call', async () => {
    const { accept, board, departures } = await networkWith(runtimes, timetable);
    let now = time;
    const boardWith = async (...trips: NonNullable<Exclude<Parameters<typeof accept>[0], Buffer>['trips']>) => {
      await accept({ time: ++now, trips });
      return board('stop=S&line=r1');
    };
    const [first, second] = SCHEDULED;
    expect(await boardWith({ ...T1, relationship: 'CANCELED' })).toEqual(['t1 B 08:04:00 cancelled', second]);
    expect(await boardWith({ ...T1, relationship: 'DELETED' })).toEqual([second]);
    const skip = { stop: 'B', relationship: 'SKIPPED' } as const;
    expect(await boardWith({ ...T1, stops: [{ stop: 'A', delay: 60 }, skip] })).toEqual([
      't1 B 08:04:00 skipped',
      second,
    ]);
    expect(await board('stop=C&within=10m')).toEqual(['t1 C 08:09:00 predicted 60']);
    const noData = { stop: 'B', relationship: 'NO_DATA' } as const;
    expect(await boardWith({ ...T1, stops: [{ stop: 'A', delay: 60 }, noData] })).toEqual([first, second]);
    expect(await boardWith({ ...T1, delay: 30_000 })).toEqual([first, second]);
    // Nothing carries backward, but a vehicle that has left C is not coming to B.
    expect(await boardWith({ ...T1, stops: [{ stop: 'C', delay: 30 }] })).toEqual([first, second]);
    expect(await boardWith({ ...T1, stops: [{ stop: 'C', delay: -400 }] })).toEqual([second]);
    expect(await boardWith({ ...T1, delay: 10, timestamp: time - 9 }, { ...T1, delay: 20, timestamp: time })).toEqual([
      't1 B 08:04:20 predicted 20',
      second,
    ]);

    const stops = [
      { stop: 'B2', time: clock('08:06') },
      { stop: 'D', time: clock('08:09') },
    ];
    const own = 't1 B2 08:06:00 predicted';
    expect(await boardWith({ ...T1, line: 'r1', relationship: 'ADDED', stops })).toEqual([first, own, second]);
    expect((await departures('stop=B2&scope=stop'))[0]).toMatchObject({
      isAdded: true,
      plannedTime: null,
      headsign: 'Stop D',
    });
    expect(await boardWith({ ...T1, relationship: 'REPLACEMENT', startTime: '08:00:00', stops })).toEqual([
      own,
      second,
    ]);
    const properties = { tripId: 'copy', startDate, startTime: '08:05:00' };
    expect(await boardWith({ ...T1, relationship: 'DUPLICATED', properties, delay: 5 })).toEqual([
      first,
      'copy B 08:09:05 predicted 5',
      second,
    ]);
  });

  it('gives a changed platform, the load and the alerts that apply', async () => {
    const { accept, departures } = await networkWith(runtimes, timetable);
    const stopTimeUpdate = [{ stopSequence: 2, departure: { delay: 0 }, stopTimeProperties: { assignedStopId: 'B2' } }];
    const position = { latitude: 60.005, longitude: 25 };
    await accept({
      time,
      entities: [
        { id: 'u', tripUpdate: { trip: T1, stopTimeUpdate } },
        {
          id: 'v',
          vehicle: { trip: T1, vehicle: { id: 'v1' }, position, occupancyStatus: 2, occupancyPercentage: 60 },
        },
      ],
      alerts: [
        { entityId: 'station', header: 'Lift', selectors: [{ stopId: 'S' }] },
        { entityId: 'line-here', selectors: [{ routeId: 'r2', stopId: 'B2' }] },
        { entityId: 'elsewhere', selectors: [{ routeId: 'r1', stopId: 'C' }] },
        { entityId: 'trip', selectors: [{ trip: T2 }] },
        { entityId: 'tomorrow', selectors: [{ trip: { ...T2, startDate: '20260106' } }] },
        { entityId: 'later', periods: [{ start: clock('08:20') }], selectors: [{ routeType: 3 }] },
      ],
    });
    const rows = await departures('stop=S');
    expect(rows[0]).toMatchObject({
      stop: 'B2',
      plannedStop: 'B',
      vehicleId: 'v1',
      occupancy: 'FEW_SEATS_AVAILABLE',
      occupancyPercent: 60,
    });
    expect(rows.map(({ alerts }) => alerts.map(({ id }) => id).sort())).toEqual([
      ['station'],
      ['station', 'trip'],
      ['later', 'line-here', 'station'],
    ]);
    for (const stop of ['B', 'B2']) expect((await departures(`stop=${stop}&scope=stop`))[0]?.tripId).toBe('t1');
  });

  it('goes by stop_headsign, and lists no call where nobody may board', async () => {
    const call = (stop_id: string, stop_sequence: number, more = {}) => {
      const at = `08:1${stop_sequence}:00`;
      return { trip_id: 't1', stop_id, stop_sequence, arrival_time: at, departure_time: at, ...more };
    };
    const stop_times = [
      call('A', 1, { stop_headsign: 'Via B' }),
      call('B', 2, { pickup_type: 1 }),
      call('C', 3, { pickup_type: 1, drop_off_type: 1 }),
      call('A', 4),
      call('D', 5),
    ];
    const trips = [{ trip_id: 't1', trip_headsign: 'North' }];
    const { setClock, departures } = await networkWith(runtimes, await timetableFrom({ stop_times, trips }));
    setClock(time);
    expect((await departures('stop=A')).map(({ headsign }) => headsign)).toEqual(['Via B', 'North']);
    expect(await departures('stop=B')).toEqual([]);
    expect(await departures('stop=B&arrivals=true')).toMatchObject([{ isArrival: true }]);
    expect(await departures('stop=C&arrivals=true')).toEqual([]);
  });

  it('unfolds frequency service, and lets live runs stand in for it', async () => {
    const span = { start_time: '08:00:00', end_time: '08:31:00', headway_secs: 600 };
    const frequencies = [
      { trip_id: 'exact', ...span, exact_times: 1 },
      { trip_id: 'rough', ...span, exact_times: 0 },
    ];
    const calls = { exact: 'A 05:00, B 05:04, C 05:08', rough: 'D 05:00, E 05:04, F 05:08' };
    const { accept, board, departures, stopsOf } = await networkWith(
      runtimes,
      await timetableFrom({ calls, frequencies }),
    );
    await accept({
      time,
      trips: [
        { tripId: 'exact', startDate, startTime: '08:10:00', delay: 45 },
        { tripId: 'exact', startDate, startTime: '08:20:00', relationship: 'CANCELED' },
        { tripId: 'rough', startDate, startTime: '08:01:30', stops: [{ sequence: 2, time: clock('08:06') }] },
      ],
    });
    expect(await board('stop=B')).toEqual([
      'exact B 08:04:00 scheduled',
      'exact B 08:14:45 predicted 45',
      'exact B 08:24:00 cancelled',
      'exact B 08:34:00 scheduled',
    ]);
    expect(await board('stop=E&within=15m')).toEqual(['rough E 08:06:00 predicted', 'rough E 08:14:00 scheduled']);
    expect((await departures('stop=E')).map(({ headwaySeconds }) => headwaySeconds)).toEqual([600, 600, 600, 600]);
    expect((await stopsOf('exact~20260105~08:30:00')).map(inBrief).at(-1)).toBe('exact C 08:38:00 scheduled');
  });

  it('counts from noon less twelve hours, past midnight and when the clocks change', async () => {
    const calls = { night: 'A 25:30, B 25:40', early: 'A 00:30, B 00:40', day: 'A 08:00, B 08:10' };
    const { setClock, departures } = await networkWith(
      runtimes,
      await timetableFrom({ calls, timeZone: 'America/New_York' }),
    );
    const from = async (instant: string, within: string) => {
      setClock(Date.parse(instant) / 1000);
      return (await departures(`stop=A&within=${within}`)).map((row) => `${row.tripKey} ${row.expectedTime}`);
    };
    expect(await from('2026-01-06T00:10-05:00', '2h')).toEqual([
      'early~20260106 2026-01-06T05:30:00Z',
      'night~20260105 2026-01-06T06:30:00Z',
    ]);
    expect(await from('2026-03-07T23:10-05:00', '30m')).toEqual(['early~20260308 2026-03-08T04:30:00Z']);
    expect(await from('2026-03-08T00:00-05:00', '8h')).toEqual([
      'night~20260307 2026-03-08T06:30:00Z',
      'day~20260308 2026-03-08T12:00:00Z',
    ]);
    expect(await from('2026-11-01T00:00-04:00', '10h')).toEqual([
      'early~20261101 2026-11-01T05:30:00Z',
      'night~20261031 2026-11-01T05:30:00Z',
      'day~20261101 2026-11-01T13:00:00Z',
    ]);
  });

  it('works from the feed alone, and in a replay by the newest snapshot', async () => {
    const { accept, board, setClock } = await networkWith(runtimes, null, { origin: 'replay' });
    const stops = ['A', 'B', 'C'].map((stop, index) => ({ stop, time: time - 60 + 120 * index, delay: 30 }));
    await accept({ time, trips: [{ ...T1, stops }] });
    setClock(time + 9_000);
    const boards = ['stop=A', 'stop=B', 'stop=C', 'stop=C&arrivals=true', 'stop=other'].map(board);
    expect(await Promise.all(boards)).toEqual([
      [],
      ['t1 B 08:03:00 predicted 30'],
      [],
      ['t1 C 08:05:00 predicted 30'],
      [],
    ]);
  });

  it('takes the first feed that predicts, and else forecasts from positions', async () => {
    const { accept, departures } = await networkWith(runtimes, timetable, { feeds: ['first', 'second', 'gps'] });
    const next = async () => {
      const rows = (await departures('stop=C')).filter(({ tripId }) => tripId === 't1');
      return rows.map(({ feed, source, delay }) => `${feed} ${source} ${delay}`);
    };
    for (const at of [time, time + 30]) {
      const lat = 60 + (at - clock('08:01')) / 24_000;
      await accept({ time: at, vehicles: [{ id: 'v1', ...T1, time: at, lat, lon: 25 }] }, 'gps');
    }
    // It is 60 s late and 6 minutes away. It makes a little up, and a forecast leans early.
    expect(await next()).toEqual(['gps position 14']);
    await accept({ time: time + 31, trips: [T1] }, 'first');
    expect(await next()).toEqual(['gps position 14']);
    await accept({ time: time + 32, trips: [{ ...T1, delay: 20 }] }, 'second');
    expect(await next()).toEqual(['second feed 20']);
    await accept({ time: time + 33, trips: [{ ...T1, delay: 10 }] }, 'first');
    expect(await next()).toEqual(['first feed 10']);
  });

  it('carries forward the delay of a feed that names only the next stop, as HFP does', async () => {
    const { runtime, setClock, board } = await networkWith(runtimes, timetable);
    const name = {
      key: 't2~20260105',
      tripId: 't2',
      serviceDate: startDate,
      startTime: null,
      line: 'r1',
      direction: null,
    };
    const progress = { status: 'running', stop: 'C', station: 'C', delay: -90, predictedTime: null } as const;
    const trip: Trip = { ...name, ...progress, timetableId: timetable.id };
    const now = clock('08:13');
    setClock(now);
    await publish(runtime, {
      time: now,
      trips: [{ ...trip, vehicleId: null, calls: [] }],
      vehicles: [],
      alerts: [],
      rejects: [],
    });
    expect(await board('stop=B&line=r1')).toEqual([]);
    expect(await board('stop=C&line=r1')).toEqual(['t2 C 08:16:30 predicted -90']);
  });
});

it('gives every call of a trip, with what was observed behind it', async () => {
  const { accept, stopsOf, api } = await networkWith(runtimes, timetable, { keepsVisits: true });
  const left = { stop: 'A', time: clock('08:00:40') };
  const ahead = [
    { stop: 'B', delay: 90 },
    { stop: 'C', relationship: 'SKIPPED' as const },
  ];
  await accept({ time: time - 60, trips: [{ ...T1, vehicleId: 'v1', stops: [left, ...ahead] }] });
  await accept({ time, trips: [{ ...T1, vehicleId: 'v1', stops: ahead }] });
  await expect
    .poll(async () => (await stopsOf('t1~20260105')).map(inBrief), PATIENTLY)
    .toEqual([
      't1 A 08:00:40 passed 40',
      't1 B 08:05:30 predicted 90',
      't1 C 08:08:00 skipped',
      't1 D 08:13:30 predicted 90',
    ]);
  expect((await stopsOf('t1~20260105'))[0]).toMatchObject({ position: 1, actualDeparture: isoTime(left.time) });
  expect((await stopsOf('t2~20260105')).map(({ status }) => status)).toEqual(Array(4).fill('scheduled'));
  for (const key of ['t9~20260105', 't1', 't1~20261340', '~'])
    expect((await api.fetch(`trips/${key}/stops`)).status).toBe(404);
});

it('lists the stops near a point, nearest first, with their lines', async () => {
  const { api } = await networkWith(runtimes, timetable);
  const near = async (query: string) =>
    (await api.list(`stops?${query}`)).map(({ id, distance, lines }) => `${id} ${distance} ${lines}`);
  expect(await near('near=60.011,25')).toEqual(['B2 100 r2', 'B 111 r1', 'S 111 r1,r2']);
  expect((await near('near=60.011,25&radius=1100')).at(-1)).toBe('C 1001 r1,r2');
  for (const query of ['near=60', 'near=95,25', 'radius=5'])
    expect((await api.fetch(`stops?${query}`)).status).toBe(400);
});
