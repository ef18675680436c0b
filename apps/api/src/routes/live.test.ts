import { startDiffer } from '@linepulse/differ';
import { Commit } from '@linepulse/engine';
import type { Alert, AlertSelector, Snapshot } from '@linepulse/model';
import { writeSourceStatus } from '@linepulse/pipeline';
import { serveApi } from '@linepulse/tools/testing/api';
import { anAlert, aSnapshot, aTrip, aVehicle, EIGHT_O_CLOCK } from '@linepulse/tools/testing/entities';
import { publish } from '@linepulse/tools/testing/pipeline';
import { testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';

const runtimes = useRuntimes();

async function cityWith(content: Partial<Snapshot>, clock = Date.now) {
  const runtime = await runtimes.open({ clock });
  await runtime.start(startDiffer);
  const timetable = await timetableFrom({
    routes: [
      { route_id: 'r7', route_short_name: '7', route_type: 3 },
      { route_id: 'm1', route_short_name: 'M', route_type: 1 },
    ],
    stops: [
      { stop_id: 'hub', stop_name: 'Töölö', stop_lat: 60, stop_lon: 25, location_type: 1 },
      { stop_id: 's1', stop_name: 'Töölö 1', stop_lat: 60, stop_lon: 25, parent_station: 'hub' },
      { stop_id: 's2', stop_name: '=1+1', stop_lat: 60.1, stop_lon: 25.2 },
    ],
    trips: [{ trip_id: 't1', route_id: 'r7', trip_headsign: 'Harbour' }],
    calls: { t1: 's1 08:00, s2 08:10' },
  });
  await runtime.timetables.adopt('city', timetable);
  await publish(runtime, aSnapshot(EIGHT_O_CLOCK, content));
  const api = await serveApi(runtime);
  const ids = async (path: string) => (await api.list(path)).map((row) => row.id ?? row.tripId);
  return { runtime, api, ids };
}

describe('trips and vehicles', () => {
  it("come with the timetable's names, and a vehicle with the delay of its trip in another feed", async () => {
    const { runtime, api } = await cityWith({ trips: [aTrip('t1', { delay: 95 })] });
    const vehicles = [aVehicle('v9', { line: null, trip: aTrip('t1') })];
    await publish(runtime, aSnapshot(EIGHT_O_CLOCK, { vehicles }), 'positions');

    const names = { line: 'r7', lineName: '7', headsign: 'Harbour', stopName: 'Töölö 1', delay: 95 };
    expect(await api.list('trips')).toMatchObject([{ ...names, key: 't1~20260105', feed: 'trips' }]);
    expect(await api.list('vehicles')).toMatchObject([{ ...names, id: 'v9', tripKey: 't1~20260105' }]);
  });

  it('are filtered by line, status and box', async () => {
    const { ids } = await cityWith({
      trips: [aTrip('a'), aTrip('b', { line: 'm1', status: 'cancelled' }), aTrip('c', { line: 'x' })],
      vehicles: [
        aVehicle('in'),
        aVehicle('fiji', { lat: -17, lon: 179.5 }),
        aVehicle('lost', { lat: null, lon: null }),
      ],
    });
    expect(await ids('trips?line=r7&line=m1')).toEqual(['a', 'b']);
    expect(await ids('trips?line=x,m1')).toEqual(['b', 'c']);
    expect(await ids('trips?status=cancelled')).toEqual(['b']);
    expect(await ids('vehicles?bbox=24,60,25,61')).toEqual(['in']);
    expect(await ids('vehicles?bbox=179,-20,-179,-10')).toEqual(['fiji']);
  });

  it('are paged without a gap or a repeat while others come and go', async () => {
    const { runtime, api } = await cityWith({ trips: ['b', 'c', 'd', 'e'].map((id) => aTrip(id)) });
    const first = JSON.parse(await (await api.fetch('trips?limit=2')).text());
    await publish(runtime, aSnapshot(EIGHT_O_CLOCK + 20, { trips: ['a', 'd', 'e'].map((id) => aTrip(id)) }));
    const second = await (await api.fetch(`trips?limit=2&cursor=${first.next}`)).json();

    expect(first.data).toMatchObject([{ tripId: 'b' }, { tripId: 'c' }]);
    expect(second).toMatchObject({ data: [{ tripId: 'd' }, { tripId: 'e' }], next: null });
  });

  it('come whole as CSV, where text is never a formula and numbers stay numbers', async () => {
    const trips = Array.from({ length: 5_001 }, (_, index) => aTrip(`t${index}`));
    const { api } = await cityWith({ trips: [aTrip('-a,"b"\nc', { stop: 's2', delay: -30 }), ...trips] });
    const response = await api.fetch('trips?format=csv');
    const bytes = Buffer.from(await response.arrayBuffer());
    const rows = Papa.parse(bytes.toString(), { header: true, skipEmptyLines: true }).data;

    expect(response.headers.get('content-type')).toBe('text/csv; charset=utf-8');
    expect([...bytes.subarray(0, 3)]).toEqual([0xef, 0xbb, 0xbf]);
    expect(rows).toHaveLength(5_002);
    expect(rows[0]).toMatchObject({ tripId: `'-a,"b"\nc`, stopName: "'=1+1", delay: '-30', startTime: '' });
    expect(await (await api.fetch('alerts?format=csv')).text()).toMatch(/^entity,id,header.*feed,translations\r\n$/);
  });

  it('give a vehicle its occupancy, in CSV after the columns that it had', async () => {
    const full = aVehicle('full', { occupancy: 'FULL', occupancyPercent: 104 });
    const { api } = await cityWith({ vehicles: [full, aVehicle('unknown')] });
    const [header, ...rows] = (await (await api.fetch('vehicles?format=csv')).text()).trim().split('\r\n');
    expect(header).toMatch(/^entity,id,label,.*,delay,time,feed,occupancy,occupancyPercent,inferred$/);
    expect(rows.map((row) => row.split(',').slice(-3, -1).join())).toEqual(['FULL,104', ',']);
  });
});

describe('alerts', () => {
  const NOTHING = {
    agency: null,
    line: null,
    routeType: null,
    direction: null,
    serviceDate: null,
    startTime: null,
    tripId: null,
    stop: null,
  };
  const about = (key: string, ...selectors: Partial<AlertSelector>[]): Alert =>
    anAlert(key, { selectors: selectors.map((selector) => ({ ...NOTHING, ...selector })) });

  it("are active by their feed's own time", async () => {
    const alerts = [
      anAlert('always'),
      anAlert('ending', { activePeriods: [{ start: null, end: EIGHT_O_CLOCK + 60 }] }),
      anAlert('later', { activePeriods: [{ start: EIGHT_O_CLOCK + 60, end: null }] }),
    ];
    const { runtime, ids } = await cityWith({ alerts });
    expect(await ids('alerts')).toEqual(['always', 'ending']);
    await publish(runtime, aSnapshot(EIGHT_O_CLOCK + 60, { alerts }));
    expect(await ids('alerts')).toEqual(['always', 'later']);
  });

  const turning = [
    anAlert('ending', { activePeriods: [{ start: null, end: EIGHT_O_CLOCK + 60 }] }),
    anAlert('later', { activePeriods: [{ start: EIGHT_O_CLOCK + 60, end: null }] }),
  ];

  it('begin and end by the snapshots of other feeds in a replay', async () => {
    const { runtime, ids } = await cityWith({ alerts: turning });
    expect(await ids('alerts')).toEqual(['ending']);
    await publish(runtime, aSnapshot(EIGHT_O_CLOCK + 60), 'positions');
    expect(await ids('alerts')).toEqual(['later']);
  });

  it('begin and end by the clock while a polled feed says nothing new', async () => {
    let nowMs = EIGHT_O_CLOCK * 1000;
    const { runtime, api, ids } = await cityWith({ alerts: turning }, () => nowMs);
    const [{ feed } = {}] = await api.list('alerts');
    const commit = new Commit();
    writeSourceStatus(commit, runtime.broker.keys('city'), String(feed), { nextPollAtMs: nowMs });
    await commit.run(runtime.broker.redis);
    expect(await ids('alerts')).toEqual(['ending']);
    nowMs += 60_000;
    expect(await ids('alerts')).toEqual(['later']);
  });

  it('need the mode to hold beside a line or a stop', async () => {
    const { ids } = await cityWith({
      alerts: [
        about('bus-at-hub', { routeType: 3, stop: 'hub' }),
        about('bus-7', { routeType: 3, line: 'r7' }),
        about('metro-at-hub', { routeType: 1, stop: 'hub' }),
        about('metro-7', { routeType: 1, line: 'r7' }),
        about('other-trip', { tripId: 't1', line: 'm1' }),
      ],
    });
    expect(await ids('alerts?line=r7,m1')).toEqual(['bus-7']);
    expect(await ids('alerts?stop=s1')).toEqual(['bus-at-hub']);
    expect(await ids('alerts?stop=s1&line=m1')).toEqual(['metro-at-hub']);
  });

  it('come in the language asked for, text by text', async () => {
    const translations = [{ language: 'sv', header: 'Strejk', description: null, url: null }];
    const { api } = await cityWith({
      alerts: [anAlert('a', { header: 'Strike', description: 'All day', translations })],
    });
    expect(await api.list('alerts?lang=de,sv-FI')).toMatchObject([{ header: 'Strejk', description: 'All day' }]);
    expect(await api.list('alerts?lang=de')).toMatchObject([{ header: 'Strike', translations }]);
  });

  it('are filtered by what each selector names as a whole', async () => {
    const { ids } = await cityWith({
      alerts: [
        about('agency', { agency: 'a' }),
        about('apart', { line: 'm1' }, { stop: 'hub' }),
        about('metro', { routeType: 1 }),
        about('together', { line: 'm1', stop: 's1' }),
        about('trip', { tripId: 't1' }),
      ],
    });
    expect(await ids('alerts?line=r7')).toEqual(['agency', 'trip']);
    expect(await ids('alerts?line=m1')).toEqual(['agency', 'apart', 'metro', 'together']);
    expect(await ids('alerts?stop=hub')).toEqual(['apart', 'together']);
    expect(await ids('alerts?stop=s1&line=r7')).toEqual(['apart']);
  });
});

it('lists and searches the lines and stops of the timetable, and describes the network', async () => {
  const { api, ids } = await cityWith({});
  expect(await api.list('lines?id=m1')).toMatchObject([{ name: 'M', mode: 'metro' }]);
  expect(await ids('stops?q=TOOLO')).toEqual(['hub', 's1']);
  expect(await ids('stops?bbox=25.1,60,26,61')).toEqual(['s2']);
  expect(await api.list('/api/v1/networks')).toMatchObject([
    {
      id: 'city',
      name: 'Test Transit',
      origin: 'live',
      bounds: [25, 60, 25.2, 60.1],
      timetable: { state: 'ready', trips: 1 },
      latestTime: '2026-01-05T08:00:00Z',
    },
  ]);
});

it('searches lines, stations and vehicles together, and says where a line runs', async () => {
  const { api } = await cityWith({ vehicles: [aVehicle('7b', { line: '7x', label: null })] });
  const answer = async (path: string) => (await (await api.fetch(path)).json()) as { matches?: unknown };
  expect(await answer('search?q=7&limit=2')).toMatchObject({ count: 3, matches: [{ id: 'r7' }, { id: '7x' }] });
  expect((await answer('search?q=vehicle+7b')).matches).toMatchObject([{ kind: 'vehicle', id: 'trips/7b' }]);
  expect((await answer('search?q=toolo')).matches).toMatchObject([{ kind: 'stop', id: 'hub', lat: 60 }]);
  expect((await api.fetch(`search?q=${'a'.repeat(201)}`)).status).toBe(400);
  expect(await answer('line-bounds?line=r7')).toEqual({ bounds: [25, 60, 25.2, 60.1] });
  expect(await answer('line-bounds?line=nope')).toEqual({ bounds: null });
});

it("puts the current year in a network's credit", async () => {
  const config = testConfig([{ ...testNetwork(), credit: '© Harbour Transit {year}' }]);
  const api = await serveApi(await runtimes.open({ config, clock: () => Date.UTC(2031, 5) }));
  expect(await api.list('/api/v1/networks')).toMatchObject([{ credit: '© Harbour Transit 2031' }]);
});
