import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, rm, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { embeddedOptions, query } from '@linepulse/tools/testing/embedded';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { scratchFolder } from '@linepulse/tools/testing/runtime';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { layoutOf } from '../data-dir.ts';
import { startDatabaseOnly } from '../services.ts';
import { POSTGRES_MAJOR } from './contract.ts';
import { maintain } from './maintenance.ts';
import { pendingCatchUp } from './restore.ts';

const HOUR_MS = 3_600_000;
const BACKUP_MS = Date.now() - (Date.now() % HOUR_MS);

let dataDir: string;
let database: Awaited<ReturnType<typeof startDatabaseOnly>>;

beforeAll(async () => {
  dataDir = await mkdtemp(join(tmpdir(), 'linepulse-test-'));
  database = await startDatabaseOnly(embeddedOptions(dataDir));
});

afterAll(async () => {
  await database.stop();
  await rm(dataDir, { recursive: true });
});

const ask = (sql: string) => query(database.databaseUrl, sql);

it('is the pinned PostgreSQL major version, with fsync on', async () => {
  const sql = "SELECT current_setting('server_version_num')::int / 10000 AS major, current_setting('fsync') AS fsync";
  expect(await ask(sql)).toEqual([{ major: POSTGRES_MAJOR, fsync: 'on' }]);
});

it.each([
  { where: 'inside', before: 'BEGIN', after: 'COMMIT' },
  { where: 'outside', before: '', after: '' },
])('gives concurrent clients their own results $where transactions', async ({ before, after }) => {
  const wrongAnswers = async (clientNumber: number) => {
    const client = new pg.Client(database.databaseUrl);
    await client.connect();
    let wrong = 0;
    for (let round = 0; round < 25; round++) {
      const sent = `${clientNumber}/${round} `.repeat(30_000);
      await client.query(before);
      const { rows } = await client.query(`SELECT $1::text AS echo, ${clientNumber} AS client`, [sent]);
      await client.query(after);
      if (rows[0].echo !== sent || rows[0].client !== clientNumber) wrong++;
    }
    await client.end();
    return wrong;
  };
  expect(await Promise.all([1, 2, 3, 4].map(wrongAnswers))).toEqual([0, 0, 0, 0]);
});

it('serves others after a client has vanished in the middle of a failed statement', async () => {
  const client = new pg.Client(database.databaseUrl).on('error', () => {});
  await client.connect();
  await client.query('BEGIN; CREATE TABLE abandoned ()');
  client.connection.parse({ name: '', text: 'NOT SQL', types: [] }, false);
  client.connection.flush();
  await once(client.connection, 'errorMessage');
  client.connection.stream.destroy();
  expect(await ask("SELECT to_regclass('abandoned') AS found")).toEqual([{ found: null }]);
});

it('reuses the space of deleted rows, and gathers statistics', async () => {
  await ask('CREATE TABLE positions AS SELECT generate_series(1, 5000) AS id');
  await ask('DELETE FROM positions WHERE id > 10');
  const afterMaintenance = async () => {
    await maintain(database.databaseUrl, null, BACKUP_MS);
    return ask("SELECT pg_relation_size(oid)::int AS bytes, reltuples FROM pg_class WHERE relname = 'positions'");
  };
  await expect.poll(afterMaintenance, PATIENTLY).toEqual([{ bytes: 8192, reltuples: 10 }]);
});

describe('backups', () => {
  let tablePath: string;

  beforeAll(async () => {
    await ask('CREATE TABLE visits (id int PRIMARY KEY); INSERT INTO visits SELECT generate_series(1, 1000)');
    tablePath = (await ask("SELECT pg_relation_filepath('visits') AS path"))[0].path;
    await maintain(database.databaseUrl, layoutOf(dataDir), BACKUP_MS - 24 * HOUR_MS);
    let done = false;
    const backup = maintain(database.databaseUrl, layoutOf(dataDir), BACKUP_MS).finally(() => {
      done = true;
    });
    while (!done) await ask('UPDATE visits SET id = -id WHERE abs(id) <= 20');
    await backup;
    await ask('INSERT INTO visits VALUES (1001)');
    await maintain(database.databaseUrl, layoutOf(dataDir), BACKUP_MS + 23 * HOUR_MS);
  });

  /** The files as a power cut would leave them: copied from under the running database. */
  async function afterPowerCut() {
    const copy = scratchFolder();
    await cp(dataDir, copy, { recursive: true, filter: (path) => !path.endsWith('sockets') });
    return layoutOf(copy);
  }

  async function reopened(root: string, sql: string) {
    const { databaseUrl, stop } = await startDatabaseOnly(embeddedOptions(root));
    onTestFinished(stop);
    return query(databaseUrl, sql).finally(stop);
  }

  const COUNT = 'SELECT count(*)::int, count(DISTINCT abs(id))::int AS ids FROM visits';

  it('are taken once a day, and only the newest is kept', async () => {
    const name = new Date(BACKUP_MS).toISOString().replace(/[-:]|\.000/g, '');
    expect(await readdir(layoutOf(dataDir).backups)).toEqual([name]);
  });

  it('are left alone when the database is whole', async () => {
    const { root } = await afterPowerCut();
    expect(await reopened(root, COUNT)).toEqual([{ count: 1001, ids: 1001 }]);
    expect(await pendingCatchUp(root)).toBeNull();
  });

  it('replace a database that opens but has a torn page, and say from when to catch up', async () => {
    const layout = await afterPowerCut();
    await writeFile(join(layout.database, tablePath), 'torn'.repeat(1024), { flag: 'r+' });
    expect(await reopened(layout.root, COUNT)).toEqual([{ count: 1000, ids: 1000 }]);
    expect((await readdir(layout.root)).filter((name) => name.startsWith('database.broken-'))).toHaveLength(1);

    const catchUp = await pendingCatchUp(layout.root);
    expect(catchUp?.fromMs).toBe(BACKUP_MS - HOUR_MS);
    await catchUp?.clear();
    expect(await pendingCatchUp(layout.root)).toBeNull();
  });

  it('give way to an empty database when they are broken too', async () => {
    const layout = await afterPowerCut();
    const [backup = ''] = await readdir(layout.backups);
    await truncate(join(layout.database, 'global/pg_control'));
    await truncate(join(layout.backups, backup, `${tablePath}.gz`), 100);
    expect(await reopened(layout.root, "SELECT to_regclass('visits') AS found")).toEqual([{ found: null }]);
    expect((await pendingCatchUp(layout.root))?.fromMs).toBe(0);
  });
});

it("refuses another major version's files, and leaves them in place", async () => {
  const layout = layoutOf(scratchFolder());
  await mkdir(layout.database);
  await writeFile(join(layout.database, 'PG_VERSION'), '19\n');
  await expect(startDatabaseOnly(embeddedOptions(layout.root))).rejects.toMatchObject({ code: 'database-version' });
  expect(existsSync(join(layout.database, 'PG_VERSION'))).toBe(true);
});
