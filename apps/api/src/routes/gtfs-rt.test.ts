import { readFileSync } from 'node:fs';
import { startDiffer } from '@linepulse/differ';
import { startFetcher } from '@linepulse/fetcher';
import { createCity } from '@linepulse/simulator';
import { importTimetable, type Timetable } from '@linepulse/timetable';
import { serveApi, type TestApi } from '@linepulse/tools/testing/api';
import { corpusIsAbsent, corpusPath } from '@linepulse/tools/testing/corpus';
import { networkWith } from '@linepulse/tools/testing/departures';
import { brokenRules, decodeFeed } from '@linepulse/tools/testing/feed-rules';
import { clock } from '@linepulse/tools/testing/journeys';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { httpFeed, pollingConfig } from '@linepulse/tools/testing/polling';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { timetableFrom, timetableOfZip } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';
import type { Departure } from '../answers.ts';

const runtimes = useRuntimes();
const FILES = ['trip-updates', 'vehicle-positions', 'alerts'];

const feedOf = async (api: TestApi, file: string) =>
  decodeFeed(new Uint8Array(await (await api.fetch(`gtfs-rt/${file}.pb`)).arrayBuffer()));

async function rulesBrokenBy(api: TestApi, timetable: Timetable | null) {
  const feeds = await Promise.all(FILES.map((file) => feedOf(api, file)));
  return Object.assign({}, ...feeds.map((feed) => brokenRules(feed, timetable)));
}

/** A second Linepulse, with its archive off, that polls the feeds of the first. */
async function readerOf(first: TestApi, timetable: Timetable | null, time: number): Promise<TestApi> {
  const config = pollingConfig(
    FILES.map((id) => httpFeed(`${first.url}/api/v1/networks/city/gtfs-rt/${id}.pb`, { id })),
  );
  const retention = { ...config.retention, archiveSeconds: 0 };
  const sinceMs = Date.now();
  const runtime = await runtimes.open({
    config: { ...config, retention },
    clock: () => time * 1000 + Date.now() - sinceMs,
  });
  if (timetable) await runtime.timetables.adopt('city', timetable);
  const workers = await runtime.start(startFetcher, startDiffer);
  const isRead = async (feed: string) =>
    (await runtime.broker.redis.exists(runtime.broker.keys('city').differ(feed))) === 1;
  await expect.poll(() => Promise.all(FILES.map(isRead)), PATIENTLY).toEqual([true, true, true]);
  await workers.stop();
  return serveApi(await runtimes.open({ ...runtime.options, clock: () => time * 1000 }));
}

async function boardsOf(api: TestApi, stops: string[]): Promise<string[]> {
  const rows: Departure[] = [];
  for (const stop of stops) rows.push(...(await api.list<Departure>(`departures?stop=${stop}&arrivals=true`)));
  return rows
    .map((row) => {
      const { tripId, line, headsign, stop, plannedTime, expectedTime, delay, status, isArrival, occupancy, alerts } =
        row;
      const facts = [
        line,
        headsign,
        stop,
        plannedTime,
        expectedTime,
        delay,
        status,
        isArrival,
        occupancy,
        alerts.length,
      ];
      return [tripId?.replace(/-added$/, ''), ...facts].join();
    })
    .sort();
}

const startDate = '20260105';
const time = clock('08:02');
const ofTrips = Object.fromEntries(
  ['late', 'early', 'gone', 'withdrawn', 'skipping', 'moved', 'replaced', 'tracked'].map((id) => [
    id,
    'A 08:00, B 08:04, C 08:08, D 08:12',
  ]),
);
const timetable = await timetableFrom({
  calls: { ...ofTrips, often: 'A 05:00, B 05:04, C 05:08' },
  frequencies: [{ trip_id: 'often', start_time: '08:00:00', end_time: '09:00:00', headway_secs: 900 }],
});

it('gives a second Linepulse the same departures for each kind of trip', async () => {
  const first = await networkWith(runtimes, timetable, { feeds: ['trips', 'gps'] });
  // Three minutes early, so that it has left B before its time.
  for (const at of [time - 30, time]) {
    const lat = 60 + (at - clock('07:57')) / 24_000;
    await first.accept(
      { time: at, vehicles: [{ id: 'v1', tripId: 'tracked', startDate, time: at, lat, lon: 25 }] },
      'gps',
    );
  }
  const stops = [
    { stop: 'A', time: time - 9 },
    { stop: 'C', time: time + 300 },
    { stop: 'D', time: time + 400 },
  ];
  const moved = [{ stopSequence: 2, departure: { delay: 0 }, stopTimeProperties: { assignedStopId: 'C' } }];
  await first.accept({
    time,
    trips: [
      {
        tripId: 'late',
        stops: [
          { stop: 'A', delay: 200 },
          { stop: 'C', relationship: 'NO_DATA' },
        ],
      },
      { tripId: 'early', stops: [{ stop: 'C', delay: -400 }] },
      { tripId: 'gone', relationship: 'CANCELED' },
      { tripId: 'withdrawn', relationship: 'DELETED' },
      { tripId: 'skipping', delay: 30, stops: [{ stop: 'B', relationship: 'SKIPPED' }] },
      { tripId: 'replaced', startDate, relationship: 'REPLACEMENT', stops },
      { tripId: 'late', startDate, startTime: '08:01:00', line: 'r1', relationship: 'ADDED', stops },
      {
        tripId: 'late',
        relationship: 'DUPLICATED',
        properties: { tripId: 'copy', startDate, startTime: '08:30:00' },
        delay: 5,
      },
      { tripId: 'often', startDate, startTime: '08:01:00', stops: [{ stop: 'B', time: time + 200 }] },
    ],
    entities: [{ id: 'moved', tripUpdate: { trip: { tripId: 'moved' }, stopTimeUpdate: moved } }],
    alerts: [{ header: 'Works', selectors: [{ stopId: 'C' }] }, { header: 'About nothing' }],
  });
  expect(await rulesBrokenBy(first.api, timetable)).toEqual({});
  const boards = await boardsOf(first.api, ['A', 'B', 'C', 'D']);
  expect(boards.filter((row) => row.startsWith('tracked')).map((row) => row.split(',')[7])).toEqual([
    'predicted',
    'predicted',
  ]);
  expect(await boardsOf(await readerOf(first.api, timetable, time), ['A', 'B', 'C', 'D'])).toEqual(boards);
});

it('merges feeds, mends times that run backward, and empties when they die', async () => {
  const { api, accept, setClock } = await networkWith(runtimes, timetable, { feeds: ['one', 'two'] });
  const alerts = [{ entityId: 'a', header: 'Works', selectors: [{ routeId: 'r1' }] }];
  const bus = { id: 'v1', tripId: 'late', lat: 60, lon: 25 };
  const stops = [
    { stop: 'B', time: clock('08:10') },
    { stop: 'C', time: clock('08:09') },
  ];
  await accept({ time, alerts, trips: [{ tripId: 'late', stops }], vehicles: [{ ...bus, time: time - 9 }] }, 'one');
  await accept({ time, alerts, trips: [{ tripId: 'late', delay: 1 }], vehicles: [{ ...bus, time: time + 20 }] }, 'two');
  const [trips, vehicles, notices] = await Promise.all(FILES.map(async (file) => (await feedOf(api, file)).entity));
  expect(trips).toMatchObject([{ tripUpdate: { trip: { tripId: 'late', startDate }, vehicle: { id: 'v1' } } }]);
  const arrivals = trips?.[0]?.tripUpdate?.stopTimeUpdate?.map(({ arrival }) => arrival?.time);
  expect(arrivals).toEqual(['08:10', '08:10', '08:13'].map(clock));
  expect(vehicles).toMatchObject([{ id: 'v1', vehicle: { timestamp: time } }]);
  expect(notices).toMatchObject([{ id: 'a', alert: { headerText: { translation: [{ text: 'Works' }] } } }]);
  setClock(time + 200);
  expect(await feedOf(api, 'trip-updates')).toEqual({ header: expect.objectContaining({ timestamp: time + 200 }) });
});

it('passes on no id that the timetable lacks, and a trip that it lacks as an extra one', async () => {
  const { api, accept } = await networkWith(runtimes, timetable);
  const stops = ['A', 'nowhere', 'C'].map((stop, call) => ({ stop, time: time + 60 * (call + 1) }));
  await accept({
    time,
    trips: [
      { tripId: 'stranger', line: 'r1', stops },
      { tripId: 'lost', line: 'no-line', stops },
      { tripId: 'never', relationship: 'DELETED' },
      { line: 'no-line', startTime: '08:00:00', startDate, stops },
    ],
    vehicles: [{ id: 'v1', tripId: 'lost', line: 'no-line', lat: 60, lon: 25, time }],
    alerts: [
      { header: 'Works', selectors: [{ stopId: 'nowhere' }, { stopId: 'C' }] },
      { header: 'Elsewhere', selectors: [{ routeId: 'no-line' }] },
    ],
  });
  expect(await rulesBrokenBy(api, timetable)).toEqual({});
  const [trips, vehicles, alerts] = await Promise.all(FILES.map(async (file) => (await feedOf(api, file)).entity));
  const [stranger, lost] = [{ tripId: 'stranger', routeId: 'r1' }, { tripId: 'lost' }].map((trip) => ({
    ...trip,
    scheduleRelationship: 'ADDED',
  }));
  const stopTimeUpdate = [{ stopId: 'A' }, { stopId: 'C' }];
  expect(trips).toMatchObject([stranger, lost].map((trip) => ({ tripUpdate: { trip, stopTimeUpdate } })));
  expect(vehicles).toMatchObject([{ vehicle: { trip: lost } }]);
  expect(alerts).toMatchObject([{ alert: { informedEntity: [{ stopId: 'C' }] } }]);
});

it('has an ETag for each state, and compresses for those who ask', async () => {
  const { api, accept } = await networkWith(runtimes, timetable);
  const get = (headers = {}) => api.fetch('gtfs-rt/trip-updates.pb', { headers });
  await accept({ time, trips: [{ tripId: 'late', delay: 60 }] });
  const [packed, plain] = [await get({ 'accept-encoding': 'gzip' }), await get({ 'accept-encoding': 'gzip;q=0' })];
  expect([packed, plain].map(({ headers }) => headers.get('content-encoding'))).toEqual(['gzip', null]);
  expect(await packed.arrayBuffer()).toEqual(await plain.arrayBuffer());
  const known = { 'if-none-match': packed.headers.get('etag') };
  expect((await get(known)).status).toBe(304);
  await accept({ time: time + 15, trips: [{ tripId: 'late', delay: 70 }] });
  expect((await get(known)).status).toBe(200);
});

it.each([
  ['all its feeds', true, true],
  ['positions alone', false, true],
  ['no timetable', true, false],
])('passes on a messy simulated city with %s', async (_, hasUpdates, hasTimetable) => {
  const city = createCity({ lines: 6, vehicles: 60, messy: true, sendOccupancy: true, mess: { olderTripIds: 0 } });
  const plan = await timetableOfZip(city.timetableZip(2026));
  const used = hasTimetable ? plan : null;
  const first = await networkWith(runtimes, used, { feeds: ['trips', 'gps', 'alerts'] });
  const now = clock('15:00');
  for (const at of [now - 60, now - 30, now]) await first.accept(Buffer.from(city.vehiclePositions(at)), 'gps');
  if (hasUpdates) await first.accept(Buffer.from(city.tripUpdates(now)), 'trips');
  await first.accept(Buffer.from(city.alerts(now)), 'alerts');
  expect(await rulesBrokenBy(first.api, used)).toEqual({});
  const stops = [...plan.stops.keys()].filter((_id, index) => index % 3 === 0);
  const boards = await boardsOf(first.api, stops);
  expect(boards.filter((row) => row.includes('predicted')).length).toBeGreaterThan(100);
  expect(await boardsOf(await readerOf(first.api, used, now), stops)).toEqual(boards);
});

describe.skipIf(corpusIsAbsent)('real feeds', () => {
  it.each([
    ['halifax', ['TripUpdates.pb', 'VehiclePositions.pb', 'Alerts.pb'], 'google_transit.zip'],
    ['bart-2019', ['bart-trip-updates.pb', 'bart-alerts.pb'], 'bart-rt.zip'],
    ['sncb', ['cancellation_realtime_rawdata'], 'cancellation_static_rawdata.zip'],
    ['nyct-subway', ['a_division.nyct.gtfsrt'], null],
    ['vbn-bremen', ['trip-updates.pb'], null],
    ['mbta-2022', ['VehiclePositions.pb'], null],
  ])('cleans those of %s', async (folder, feeds, gtfs) => {
    const plan = gtfs === null ? null : await importTimetable(corpusPath('snapshots', folder, gtfs));
    const { api, accept } = await networkWith(runtimes, plan, { feeds: feeds.map((_, index) => `feed-${index}`) });
    const read = (file: string) => readFileSync(corpusPath('snapshots', folder, file));
    for (const [index, file] of [...feeds.entries()].reverse()) await accept(read(file), `feed-${index}`);
    expect(
      (await feedOf(api, folder === 'mbta-2022' ? 'vehicle-positions' : 'trip-updates')).entity?.length,
    ).toBeGreaterThan(0);
    expect(await rulesBrokenBy(api, plan)).toEqual({});
  });
});
