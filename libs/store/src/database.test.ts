import { range } from '@linepulse/base';
import { loadWindows, noHistograms, storeWindow } from '@linepulse/statistics/windows';
import { testDatabase } from '@linepulse/tools/testing/databases';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { freePort } from '@linepulse/tools/testing/services/ports';
import { expect, it } from 'vitest';

const runtimes = useRuntimes();

it('migrates once when several processes start together', async () => {
  const first = await runtimes.open({ databaseUrl: await testDatabase('empty') });
  const others = await Promise.all(range(3).map(() => runtimes.open(first.options)));
  await Promise.all([first, ...others].map(({ db }) => db.ready()));
  expect(await first.db.query('SELECT version::int FROM linepulse_migrations WHERE version = 1')).toEqual([
    { version: 1 },
  ]);
});

it('refuses a database from a later release', async () => {
  const { db, options } = await runtimes.open();
  await db.query('INSERT INTO linepulse_migrations (version) VALUES (999)');
  await expect((await runtimes.open(options)).db.ready()).rejects.toThrow('The database has format 999');
});

it('finds one station among thousands, whatever its id holds', async () => {
  const { db } = await runtimes.open();
  const hostile = `'); DROP TABLE window_spans; -- "\\ {a,b} 駅`;
  const histograms = noHistograms();
  for (const id of [...range(2_000).map(String), hostile]) histograms.station.set(id, new Map([[id.length, 2]]));
  await storeWindow(
    db,
    { feed: 'trips', start: 300, seconds: 300, snapshots: 2, partial: false, histograms },
    { network: 'city', timeZone: 'UTC', nowMs: 0 },
  );

  const [window] = await loadWindows(db, { network: 'city', from: 0, to: 600, dimension: 'station', id: hostile });
  expect(window?.histograms.station).toEqual(new Map([[hostile, new Map([[hostile.length, 2]])]]));
});

it('says which setting to check when the server is not there', async () => {
  const { db } = await runtimes.open({ databaseUrl: `postgres://127.0.0.1:${await freePort()}/linepulse` });
  await expect(db.ready()).rejects.toMatchObject({
    code: 'database-unreachable',
    advice: expect.stringContaining('DATABASE_URL'),
  });
});
