import { brotliCompressSync, deflateRawSync } from 'node:zlib';
import { packPositions, readPositions, storePositions } from '@linepulse/statistics/positions';
import { loadFeedRecords, loadTrips } from '@linepulse/statistics/visits';
import { Database } from '@linepulse/store';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { startPostgres, type TestPostgres } from '@linepulse/tools/testing/services/postgres';
import pg from 'pg';
import Postgrator from 'postgrator';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { upgradeDatabase9 } from './database-9.ts';
import { readPositionsLoad } from './redis-3/loads.ts';

let postgres: TestPostgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.stop());

async function databaseOfFormat9(sql: string, parameters: unknown[]): Promise<string> {
  const url = await postgres.createDatabase();
  const client = new pg.Client(url);
  await client.connect();
  const migrationPattern = new URL('../../store/migrations/*.sql', import.meta.url).pathname;
  const options = { migrationPattern, schemaTable: 'linepulse_migrations', newline: 'LF' };
  await new Postgrator({ ...options, driver: 'pg', execQuery: (text) => client.query(text) }).migrate('009');
  await client.query(sql, parameters).finally(() => client.end());
  return url;
}

function open(url: string): Database {
  const db = new Database(url, upgradeDatabase9);
  onTestFinished(() => db.close());
  return db;
}

function visitsLoad(stop: string, sequence: number): Buffer {
  const visit = [
    stop,
    sequence,
    null,
    'event',
    false,
    T + 9,
    'hall',
    T,
    T + 1,
    'exact',
    false,
    true,
    T + 2 * sequence,
    T + 2 * sequence + 1,
    'v1',
  ];
  const trip = ['t1~20260105', 't1', '20260105', null, 'r7', 1, 'tt', false, 'listed', T, T - 5, T + 9, true, [visit]];
  return deflateRawSync(
    JSON.stringify([[trip], [{ feed: 'buses', date: '20260105', stretch: [T, T + 9], lineHashes: [7] }]]),
  );
}

it('merges the visits that were waiting, once, however many open the database', async () => {
  const url = await databaseOfFormat9(
    "INSERT INTO arriving_visits (network, written_at, size, news) SELECT 'city', now(), 2, unnest($1::bytea[])",
    [[visitsLoad('a', 1), visitsLoad('b', 2)]],
  );
  const [db, other] = [open(url), open(url)];
  await Promise.all([db.ready(), other.ready()]);
  const visit = { station: 'hall', source: 'event', skipped: false, timing: 'exact', isFirst: false, isLast: true };
  const unknown = { precision: null, occupancy: null, occupancyPercent: null };
  const timesOf = (sequence: number) => ({
    plannedArrival: T,
    plannedDeparture: T + 1,
    actualArrival: T + 2 * sequence,
    actualDeparture: T + 2 * sequence + 1,
  });
  expect(await loadTrips(db, { network: 'city' }, { limit: 9 })).toEqual([
    {
      ...{ key: 't1~20260105', tripId: 't1', serviceDate: '20260105', startTime: null, line: 'r7', direction: 1 },
      ...{ timetableId: 'tt', added: false, status: 'listed', statusAt: T, firstSeen: T - 5, lastSeen: T + 9 },
      visits: ['a', 'b'].map((stop, index) => ({
        stop,
        sequence: index + 1,
        vehicleId: 'v1',
        ...visit,
        ...timesOf(index + 1),
        ...unknown,
      })),
    },
  ]);
  expect(await loadFeedRecords(db, 'city', '20260105', '20260105')).toEqual([
    { feed: 'buses', stretches: [[T, T + 9]], lines: [[7, '20260105']], unmatched: [] },
  ]);
  expect(await db.query('SELECT revision FROM observed_days')).toEqual([{ revision: 1 }]);
  expect(await db.query("SELECT FROM pg_tables WHERE tablename ~ '^arriving|format_9'")).toEqual([]);
});

/** At 60° N, 25° E, with a speed of 5, no bearing and a delay of -2. */
const shortFix = (second: number) => Buffer.from([second, ...Buffer.from('23c346000ee6b28001f48000fffe', 'hex')]);

it('keeps the positions that were waiting, in the database or in Redis, with no occupancy', async () => {
  const db = open(
    await databaseOfFormat9(
      `INSERT INTO arriving_positions (minute, written_at, seconds, network, feed, vehicle, fixes)
       SELECT to_timestamp($1), now(), 1 << get_byte(fix, 0), 'city', 'buses', 'v1', fix FROM unnest($2::bytea[]) AS fix`,
      [T, [shortFix(1), shortFix(2)]],
    ),
  );
  const fixes = Buffer.concat([shortFix(2), shortFix(3)]).toString('base64');
  const load = brotliCompressSync(JSON.stringify(['v1', 'v2'].map((id) => ['buses', id, null, null, T, fixes])));
  await storePositions(db, 'city', readPositionsLoad(load), Date.now());
  const fix = { lat: 60, lon: 25, speed: 5, bearing: null, delay: -2, occupancy: null, occupancyPercent: null };
  const today = { ...fix, time: T + 4, feed: 'buses', vehicle: 'v1', line: null, tripKey: null, occupancyPercent: 40 };
  await storePositions(db, 'city', packPositions([today]), Date.now());

  const read = [];
  for await (const page of readPositions(db, { network: 'city', from: T, to: T + 60, vehicle: 'v1' }))
    read.push(...page);
  expect(read).toMatchObject([...[1, 2, 3].map((second) => ({ ...fix, time: T + second })), today]);
  const counts =
    'count(DISTINCT id)::int AS ids, count(occupancy)::int AS statuses, sum(occupancy_percent)::int AS percent';
  expect(await db.query(`SELECT ${counts} FROM positions`)).toEqual([{ ids: 6, statuses: 0, percent: 40 }]);
});
