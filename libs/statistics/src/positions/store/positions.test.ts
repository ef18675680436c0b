import { range } from '@linepulse/base';
import { OCCUPANCIES } from '@linepulse/model';
import { Database } from '@linepulse/store';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { startPostgres, type TestPostgres } from '@linepulse/tools/testing/services/postgres';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { POSITION, type Position } from '../core/fix.ts';
import { packPositions } from '../core/packing.ts';
import { addGeometryViews } from './geometry-views.ts';
import { dropOldestPositions } from './partitions.ts';
import { readPositions, storedPositionRange } from './read.ts';
import { storePositions } from './write.ts';

const NOON_MS = Date.UTC(2031, 0, 1, 12);
const HOUR_MS = 3_600_000;

const position = (seconds: number, vehicle = 'v1', more: Partial<Position> = {}): Position => ({
  ...{ time: T + seconds, feed: 'buses', vehicle, line: 'r7', tripKey: 't1~20260105' },
  ...{ lat: -33.8688197, lon: 151.2092955, speed: 8.51, bearing: 359.9, delay: -95 },
  ...{ occupancy: 'FULL' as const, occupancyPercent: 130, ...more },
});

const store = (db: Database, positions: Position[], nowMs: number) =>
  storePositions(db, 'city', packPositions(positions), nowMs);

function useDatabases(options: { postgis: boolean }): () => Promise<Database> {
  let postgres: TestPostgres;
  beforeAll(async () => {
    postgres = await startPostgres(options);
  });
  afterAll(() => postgres?.stop());
  return async () => {
    const db = new Database(await postgres.createDatabase());
    onTestFinished(() => db.close());
    return db;
  };
}

async function stored(db: Database, from = 0, to = 2 * T): Promise<Position[]> {
  const pages = [];
  for await (const page of readPositions(db, { network: 'city', from, to })) pages.push(page);
  return pages.flat();
}

describe('stored positions', () => {
  const open = useDatabases({ postgis: false });

  it('are there once each, whatever the order and the repeats, hours apart or at the same time', async () => {
    const db = await open();
    const all = range(200).flatMap((second) => [
      position(second),
      position(second, 'v2', { tripKey: `t${second >> 5}` }),
    ]);
    const batches = [all.slice(250), all.slice(0, 130), all.slice(100, 300), all];
    for (const [index, batch] of batches.entries()) {
      await Promise.all(range(2).map(() => store(db, batch, NOON_MS + index * HOUR_MS)));
    }
    expect(await stored(db)).toEqual(all);
    expect(await stored(db, T + 59, T + 61)).toEqual(all.slice(118, 122));
    expect(await db.query('SELECT count(DISTINCT id)::int AS ids, count(*)::int FROM positions')).toEqual([
      { ids: 400, count: 400 },
    ]);
    expect(await storedPositionRange(db, 'city')).toEqual({ from: T, to: T + 200 });
    expect(await storedPositionRange(db, 'other')).toBeNull();
  });

  it('end up as one row for each vehicle and minute', async () => {
    const db = await open();
    for (const write of [17, ...range(18), 0]) {
      await store(
        db,
        range(10).map((second) => position(10 * write + second)),
        NOON_MS + write * HOUR_MS,
      );
    }
    expect(await db.query('SELECT length(fixes) / fix_bytes AS fixes FROM settled_positions')).toEqual(
      range(3).map(() => ({ fixes: 60 })),
    );
  });

  it('read the same in SQL, with null for what was not sent', async () => {
    const db = await open();
    const unknown = {
      speed: null,
      bearing: null,
      delay: null,
      line: null,
      tripKey: null,
      occupancy: null,
      occupancyPercent: null,
      lat: 89.5,
      lon: -179.9999999,
    };
    const given = [
      position(2, '"a\\b,{}', unknown),
      ...OCCUPANCIES.map((occupancy, index) => position(3 + index, 'v1', { occupancy, occupancyPercent: index })),
    ];
    await store(db, [...given, position(30, 'with\0nul\ud800')], NOON_MS);
    const columns = Object.keys(POSITION).map((name) =>
      name === 'time' ? 'extract(epoch FROM time)::float8 AS time' : `${name.replace(/[A-Z]/g, '_$&')} AS "${name}"`,
    );
    const rows = await db.query(`SELECT ${columns} FROM positions ORDER BY time`);
    expect(rows).toEqual([...given, position(30, 'with\ufffdnul\ufffd')]);
    expect(await stored(db)).toEqual(rows);
  });

  it('keep ids that mean something in an array of PostgreSQL', async () => {
    const db = await open();
    const given = ['NULL', 'null', '{a, b}', ' ', '', "it's", 'ä😀'].map((id, second) =>
      position(29 + second, id, { line: id, tripKey: null }),
    );
    for (const _repeat of range(2)) await store(db, given, NOON_MS);
    expect(await stored(db)).toEqual(given);
  });

  it('expire by when they were written, a whole hour at a time', async () => {
    const db = await open();
    const writes = [
      [position(9_000), position(9_200, 'v2')],
      [position(0), position(200, 'v2')],
    ];
    for (const [hour, batch] of writes.entries()) await store(db, batch, NOON_MS + hour * HOUR_MS);
    expect(await dropOldestPositions(db, NOON_MS + HOUR_MS - 1)).toBe(false);
    expect(await dropOldestPositions(db, NOON_MS + HOUR_MS)).toBe(true);
    expect((await stored(db)).map(({ time }) => time - T)).toEqual([0, 200]);
    expect(await dropOldestPositions(db, NOON_MS + 2 * HOUR_MS)).toBe(true);
    expect(await stored(db)).toEqual([]);
  });
});

describe('with PostGIS', () => {
  const open = useDatabases({ postgis: true });

  it('has views with the type, the reference system and the key that QGIS looks for', async () => {
    const db = await open();
    await Promise.all([addGeometryViews(db), addGeometryViews(db)]);
    await store(db, [position(200, 'v1', { lat: 3, lon: 4 }), position(0, 'v1', { lat: 1, lon: 2 })], NOON_MS);
    expect(
      await db.query(
        'SELECT f_table_name AS view, type, srid FROM public.geometry_columns WHERE f_table_schema = $1 ORDER BY 1',
        ['public'],
      ),
    ).toEqual([
      { view: 'position_paths', type: 'LINESTRING', srid: 4326 },
      { view: 'position_points', type: 'POINT', srid: 4326 },
    ]);
    const shapesIn = (view: string) =>
      db.query(`SELECT pg_typeof(id)::text AS key, public.ST_AsText(geom) AS shape FROM public.${view} ORDER BY shape`);
    expect(await shapesIn('position_points')).toEqual(
      ['POINT(2 1)', 'POINT(4 3)'].map((shape) => ({ key: 'bigint', shape })),
    );
    expect(await shapesIn('position_paths')).toEqual([{ key: 'bigint', shape: 'LINESTRING(2 1,4 3)' }]);
    expect(await dropOldestPositions(db, Infinity)).toBe(true);
  });

  it('adds new columns behind those that a view has, and keeps the views that users built on it', async () => {
    const db = await open();
    await db.query(`CREATE EXTENSION postgis SCHEMA public; SET LOCAL search_path = linepulse_data, public;
      CREATE VIEW position_points AS SELECT id, network, feed, vehicle, line, trip_key, minute, time, lat, lon, speed,
        bearing, delay, ST_SetSRID(ST_MakePoint(lon, lat), 4326)::geometry(Point, 4326) AS geom FROM positions;
      CREATE VIEW mine AS SELECT vehicle, geom FROM position_points`);
    await addGeometryViews(db);
    await store(db, [position(0)], NOON_MS);
    expect(
      await db.query('SELECT occupancy, occupancy_percent FROM position_points JOIN mine USING (vehicle)'),
    ).toEqual([{ occupancy: 'FULL', occupancy_percent: 130 }]);
  });
});
