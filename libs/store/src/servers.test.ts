import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '@linepulse/base';
import { startDatabaseOnly } from '@linepulse/services';
import { addGeometryViews } from '@linepulse/statistics/positions';
import { readPart } from '@linepulse/tools/release/fixture';
import { makeCertificate } from '@linepulse/tools/testing/certificates';
import { embeddedOptions, query } from '@linepulse/tools/testing/embedded';
import { scratchFolder } from '@linepulse/tools/testing/runtime';
import { startPgBouncer, startPostgres, type TestPostgres } from '@linepulse/tools/testing/services/postgres';
import pg from 'pg';
import Postgrator from 'postgrator';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { Database } from './database.ts';
import { withViewsDetached } from './public-views.ts';
import { tableBytes } from './sizes.ts';

let postgres: TestPostgres;
beforeAll(async () => {
  postgres = await startPostgres({ postgis: true });
});
afterAll(() => postgres?.stop());

function open(url: string): Database {
  const db = new Database(url);
  onTestFinished(() => db.close());
  return db;
}

const addDay = (network: string) => `INSERT INTO observed_days VALUES ('${network}', '2026-01-05', 1, now())`;
const DAYS = 'SELECT network FROM observed_days';

async function asNewUser(url: string, name: string): Promise<string> {
  await query(url, `CREATE USER ${name} PASSWORD 'pw'; REVOKE CREATE ON SCHEMA public FROM PUBLIC`);
  return Object.assign(new URL(url), { username: name, password: 'pw' }).href;
}

async function installRelease(url: string, schema = 'public'): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  const migrationPattern = new URL('../migrations/*.sql', import.meta.url).pathname;
  const options = { migrationPattern, schemaTable: 'linepulse_migrations', newline: 'LF', currentSchema: schema };
  await new Postgrator({ ...options, driver: 'pg', execQuery: (text) => client.query(text) }).migrate('009');
  await client.query(addDay(schema)).finally(() => client.end());
}

it('works behind PgBouncer in transaction mode, and leaves nothing in a session', async () => {
  const bouncer = await startPgBouncer(await postgres.createDatabase());
  onTestFinished(bouncer.stop);
  const [db, other] = [open(bouncer.url), open(bouncer.url)];
  await Promise.all(range(20).map((n) => (n % 2 ? db : other).query(addDay(`n${n}`))));
  expect(await db.query(DAYS)).toHaveLength(20);
  expect(await db.query('SHOW idle_in_transaction_session_timeout')).toEqual([
    { idle_in_transaction_session_timeout: '10s' },
  ]);
  expect(await query(bouncer.url, 'SELECT count(*)::int FROM trips')).toEqual([{ count: 0 }]);
});

it("leaves a user's tables alone, says which names are taken, and takes one once it is free", async () => {
  const url = await postgres.createDatabase();
  await query(
    url,
    'CREATE TABLE trips AS SELECT 7 AS mine; CREATE TABLE feed_lines (); CREATE VIEW positions AS TABLE trips',
  );
  const db = open(url);
  await addGeometryViews(db);
  expect(await query(url, 'TABLE trips UNION ALL TABLE positions')).toEqual([{ mine: 7 }, { mine: 7 }]);
  expect(await query(url, 'SELECT FROM linepulse_data.trips, stop_visits, position_points')).toEqual([]);
  expect(await db.describe()).toMatchObject({ own: 'linepulse_data', unpublished: ['trips', 'positions'] });
  expect(await tableBytes(db, 'feed_lines')).toBeGreaterThan(0);

  await query(url, 'DROP TABLE trips CASCADE');
  await open(url).ready();
  expect(await db.describe()).toMatchObject({ unpublished: [] });
});

it('moves released data, and keeps grants and what was built on the views, even when a view is made anew', async () => {
  const url = await postgres.createDatabase();
  await query(url, readPart('database'));
  const reader = await asNewUser(url, 'reader');
  await query(
    url,
    `CREATE EXTENSION postgis;
     CREATE VIEW position_points AS SELECT *, ST_SetSRID(ST_MakePoint(lon, lat), 4326)::geometry(Point, 4326) AS geom FROM positions;
     CREATE VIEW my_trips AS SELECT trip_key FROM trips;
     CREATE VIEW my_points AS SELECT geom FROM position_points;
     GRANT SELECT ON delay_windows, stop_visits, trips, positions, position_points, my_trips, my_points TO reader`,
  );
  const views = ['delay_windows', 'stop_visits', 'trips', 'positions', 'position_points', 'my_trips', 'my_points'];
  const counts = () => query(reader, views.map((view) => `SELECT count(*)::int FROM ${view}`).join(' UNION ALL '));
  const before = await counts();
  expect(before).not.toContainEqual({ count: 0 });

  const db = open(url);
  await addGeometryViews(db);
  expect(await counts()).toEqual(before);
  expect(await query(reader, 'SELECT occupancy FROM position_points LIMIT 1')).toEqual([{ occupancy: null }]);
  expect(await query(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")).toEqual([
    { tablename: 'spatial_ref_sys' },
  ]);

  const schemas = await db.describe();
  await db.transaction((run) =>
    withViewsDetached(run, schemas, () =>
      run(`DROP VIEW trips; CREATE VIEW trips AS SELECT 1 AS newer, network, trip_key FROM observed_trips;
        CREATE TABLE copied AS TABLE positions; DROP VIEW positions; CREATE VIEW positions AS TABLE copied`),
    ),
  );
  expect(await counts()).toEqual(before);
  expect(await query(reader, 'SELECT DISTINCT newer FROM trips')).toEqual([{ newer: 1 }]);
});

it('keeps installations apart that a search path kept apart, and adds another', async () => {
  const url = await postgres.createDatabase();
  await query(url, 'CREATE SCHEMA north; CREATE SCHEMA south');
  for (const schema of ['public', 'north']) await installRelease(url, schema);
  const within = (path: string) => open(`${url}?options=-c%20search_path%3D${path}`);
  await within('south').query(addDay('south'));
  for (const path of ['north,public', 'public', 'south', 'north']) {
    expect(await within(path).query(DAYS)).toEqual([{ network: path.split(',')[0] }]);
  }
  expect(await query(url, 'TABLE linepulse_data_north.observed_days')).toMatchObject([{ network: 'north' }]);
});

it('gets by for a user who may not create a schema, or says what to grant', async () => {
  const url = await postgres.createDatabase();
  const modest = await asNewUser(url, 'modest');
  const refusal = { code: 'database-rights', advice: expect.stringContaining('GRANT CREATE ON DATABASE') };
  await expect(open(modest).ready()).rejects.toMatchObject(refusal);
  await query(url, 'GRANT CREATE ON SCHEMA public TO modest; CREATE TABLE trips ()');
  await expect(open(modest).ready()).rejects.toMatchObject({ ...refusal, message: expect.stringContaining('"trips"') });

  await query(url, 'DROP TABLE trips');
  await installRelease(modest);
  expect(await open(modest).query(DAYS)).toEqual([{ network: 'public' }]);
  expect(await open(url).describe()).toMatchObject({ own: 'public', unpublished: [] });
});

describe('sslmode', () => {
  const authority = makeCertificate('Authority');
  let secure: TestPostgres;
  beforeAll(async () => {
    secure = await startPostgres({ tls: makeCertificate('Server', { issuer: authority, address: '127.0.0.1' }) });
  });
  afterAll(() => secure?.stop());

  async function outcome(url: string, search: string): Promise<string> {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'ours'), authority.cert);
    if (search.includes('other')) writeFileSync(join(folder, 'other'), makeCertificate('Other').cert);
    const db = open(`${url}?${search.replace('sslrootcert=', `sslrootcert=${folder}/`)}`);
    const [row] = await db.query<{ ssl: boolean }>('SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()');
    return row?.ssl ? 'encrypted' : 'plain';
  }

  it.each([
    ['', /encrypted/],
    ['sslmode=disable', /plain/],
    ['sslmode=allow', /plain/],
    ['sslmode=prefer', /encrypted/],
    ['sslmode=require', /encrypted/],
    ['sslmode=require&sslrootcert=other', /Cannot reach.*certificate/],
    ['sslmode=verify-ca', /needs a certificate/],
    ['sslmode=verify-ca&sslrootcert=ours&host=localhost', /encrypted/],
    ['sslmode=verify-full', /Cannot reach.*certificate/],
    ['sslmode=verify-full&sslrootcert=ours', /encrypted/],
    ['sslmode=verify-full&sslrootcert=ours&host=localhost', /Cannot reach.*does not match/],
    ['sslmode=requier', /no sslmode "requier"/],
  ])('"%s" on a server with TLS: %s', async (search, expected) => {
    expect(await outcome(secure.url, search).catch(String)).toMatch(expected);
  });

  it('does without TLS only where the mode allows it', async () => {
    expect(await outcome(postgres.url, 'sslmode=prefer')).toBe('plain');
    await expect(outcome(postgres.url, 'sslmode=require')).rejects.toThrow('does not support SSL');
  });
});

it('uses its own schema in the embedded database too, and sets no limit that would end its one session', async () => {
  const embedded = await startDatabaseOnly(embeddedOptions(scratchFolder()));
  onTestFinished(() => embedded.stop());
  const db = open(embedded.databaseUrl);
  await Promise.all(range(8).map((n) => db.query(addDay(`n${n}`))));
  expect(await query(embedded.databaseUrl, 'TABLE linepulse_data.observed_days')).toHaveLength(8);
  expect(await query(embedded.databaseUrl, 'TABLE trips')).toEqual([]);
  expect(await db.query('SHOW idle_in_transaction_session_timeout')).toEqual([
    { idle_in_transaction_session_timeout: '0' },
  ]);
  expect(await tableBytes(db, 'observed_days')).toBeGreaterThan(0);
});
