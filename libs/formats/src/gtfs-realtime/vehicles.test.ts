import { feedBody, type VehicleSpec } from '@linepulse/tools/testing/feeds';
import { march, readFeed } from '@linepulse/tools/testing/snapshots';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';
import { openFeed } from './feed.ts';
import { readSnapshot } from './snapshot.ts';

const time = march('08:05');
const timetable = await timetableFrom({ calls: { t1: 'A 08:00, B 08:10', night: 'A 25:10, B 25:20' } });
const read = (...vehicles: VehicleSpec[]) => readFeed({ time, vehicles }, timetable).snapshot;
const keysOf = (...vehicles: VehicleSpec[]) => read(...vehicles).vehicles.map(({ key }) => key);
const HERE = { id: 'v7', lat: 60.17, lon: 24.94 };

describe('a position', () => {
  it('keeps the decimals that were sent', () => {
    const { vehicles } = read({ ...HERE, speed: 8.3, bearing: 0, time, stop: 'B', status: 'INCOMING_AT' });
    expect(vehicles).toMatchObject([
      { key: 'v7', lat: 60.17, lon: 24.94, speed: 8.3, bearing: 0, time, stopStatus: 'incoming' },
    ]);
  });

  it('has null for all that was not sent, coordinates included', () => {
    const { key, ...rest } = read({ id: 'v7' }).vehicles[0] ?? {};
    expect(key).toBe('v7');
    expect(new Set(Object.values(rest))).toEqual(new Set([null]));
  });

  it('drops a speed or bearing that cannot be one, and converts none', () => {
    expect(read({ ...HERE, speed: -1, bearing: Number.NaN }).vehicles).toMatchObject([{ speed: null, bearing: null }]);
    expect(read({ ...HERE, speed: 54 }).vehicles).toMatchObject([{ speed: 54 }]);
  });

  it.each<[string, VehicleSpec]>([
    ['null-island', { lat: 0, lon: 0 }],
    ['latitude-out-of-range', { lat: 151.2, lon: -33.9 }],
    ['position-out-of-range', { lon: 181 }],
    ['position-out-of-range', { lat: Number.NaN }],
    ['stale-position', { time: time - 601 }],
    ['future-position', { time: time + 61 }],
    ['future-position', { time: 2 ** 62 }],
  ])('is skipped as %s with %o', (reason, fault) => {
    expect(read({ ...HERE, ...fault })).toMatchObject({ vehicles: [], rejects: [{ outcome: 'skipped', reason }] });
  });

  it.each<VehicleSpec>([{ lat: 0 }, { time: time - 600 }, { time: time + 60 }])('is kept with %o', (edge) => {
    expect(keysOf({ ...HERE, ...edge })).toEqual(['v7']);
  });
});

describe('occupancy', () => {
  const vehiclesIn = (body: Buffer) => readSnapshot(openFeed(body), time, []).snapshot.vehicles;
  const inJson = (vehicle: object) =>
    vehiclesIn(Buffer.from(JSON.stringify({ header: {}, entity: [{ id: 'v', vehicle }] })));

  it.each([
    [{}, null, null],
    [{ occupancyStatus: 0, occupancyPercentage: 0 }, 'EMPTY', 0],
    [{ occupancyStatus: 2 }, 'FEW_SEATS_AVAILABLE', null],
    [{ occupancyPercentage: 130 }, null, 130],
    [{ occupancyStatus: 7 }, null, null],
    [{ occupancyStatus: 8 }, 'NOT_BOARDABLE', null],
    [{ occupancyStatus: 42, occupancyPercentage: -1 }, null, null],
  ])('of %o is %s, and %s per cent, in protobuf and in JSON', (vehicle, occupancy, occupancyPercent) => {
    const expected = [{ occupancy, occupancyPercent }];
    expect(vehiclesIn(feedBody({ entities: [{ id: 'v', vehicle }] }))).toMatchObject(expected);
    expect(inJson(vehicle)).toMatchObject(expected);
  });

  it.each([
    [{ occupancy_status: 'FULL', occupancy_percentage: '98' }, 'FULL', 98],
    [{ occupancy_status: 'NO_DATA_AVAILABLE' }, null, null],
    [{ occupancy_status: 'PACKED', occupancy_percentage: 'many' }, null, null],
    [{ occupancy_status: true }, null, null],
  ])('of %o in JSON is %s, and %s per cent', (vehicle, occupancy, occupancyPercent) => {
    expect(inJson(vehicle)).toMatchObject([{ occupancy, occupancyPercent }]);
  });
});

describe('two entities for one vehicle', () => {
  it.each([
    { second: time, lat: 60.25 },
    { second: time - 10, lat: 60.17 },
    { second: time + 3600, lat: 60.17 },
  ])('keep the newer sound one, the first on a tie: $lat', ({ second, lat }) => {
    const snapshot = read({ ...HERE, time: time - 10 }, { ...HERE, lat: 60.25, time: second });
    expect(snapshot).toMatchObject({ vehicles: [{ lat }], rejects: [{ entity: 'vehicle', outcome: 'skipped' }] });
  });
});

describe('a vehicle without an id', () => {
  it('is keyed by label and trip together', () => {
    const keys = keysOf(
      { label: '2184', tripId: 't1' },
      { label: '2184', tripId: 'x' },
      { label: '2184', tripId: 'x' },
    );
    expect(keys).toEqual(['2184~t1~20270310', '2184~x~']);
  });

  it('keeps its key without a trip while entities are renumbered', () => {
    expect(keysOf({ entityId: '1', label: '2184' })).toEqual(keysOf({ entityId: '2', label: '2184' }));
  });

  it('is keyed by its entity id without a label', () => {
    expect(keysOf({ entityId: 'e9', tripId: 't1' })).toEqual(['e9']);
  });

  it('is not taken for another that only shares a weak name', () => {
    expect(keysOf({ label: '2184' }, { label: '2184' })).toHaveLength(2);
    expect(keysOf({ entityId: '0', tripId: 't1' }, { entityId: '0', tripId: 'x' })).toHaveLength(2);
    expect(keysOf({ entityId: 'v7' }, { id: 'v7' })).toHaveLength(2);
  });
});

describe("a vehicle's trip", () => {
  it('gives it the line and the stop of the timetable', () => {
    expect(read({ ...HERE, tripId: 't1', line: 'other', sequence: 2 }).vehicles).toMatchObject([
      { line: 'r1', stop: 'B' },
    ]);
  });

  it('may be only a line', () => {
    expect(read({ ...HERE, line: 'r7' }).vehicles).toMatchObject([{ line: 'r7', trip: null }]);
  });

  it.each<VehicleSpec>([
    { tripId: 'night' },
    { tripId: 'night', startDate: '20270311' },
    { line: 'r1', startDate: '20270310', startTime: '25:10:00' },
    { tripId: 'extra', startDate: '20270311', startTime: '1:00:00', relationship: 'ADDED' },
    { tripId: 'shuttle', relationship: 'UNSCHEDULED' },
  ])('has the key of the trip update named %o', (name) => {
    const trips = [{ ...name, vehicleId: 'v7', stops: [{ stop: 'B', time: march('01:21', 11) }] }];
    const { snapshot } = readFeed({ time: march('01:15', 11), trips, vehicles: [{ ...HERE, ...name }] }, timetable);
    expect(snapshot.trips).toHaveLength(1);
    expect(snapshot.vehicles[0]?.trip?.key).toBe(snapshot.trips[0]?.key);
  });
});
