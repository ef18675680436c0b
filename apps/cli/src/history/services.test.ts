import { configFor } from '@linepulse/config';
import { databaseNoter, openRuntime, outboxOf } from '@linepulse/pipeline';
import { startServices } from '@linepulse/services';
import { runLinepulse } from '@linepulse/tools/testing/cli';
import { embeddedOptions } from '@linepulse/tools/testing/embedded';
import { scratchFolder, type TestRuntime, useRuntimes } from '@linepulse/tools/testing/runtime';
import { leaveWaiting } from '@linepulse/tools/testing/waiting';
import { expect, it } from 'vitest';
import { surroundingsOf } from '../start.ts';

const runtimes = useRuntimes();

it('exports what waits at REDIS_URL, and what is stored if that Redis is away', async () => {
  const runtime = await runtimes.open();
  await databaseNoter(runtime)();
  await leaveWaiting(runtime, 1);
  const { redisUrl, databaseUrl, redisPrefix, dataDir } = runtime.options;
  const env = { DATABASE_URL: databaseUrl, LINEPULSE_PREFIX: redisPrefix };
  const exported = (REDIS_URL: string) =>
    runLinepulse(['export', 'positions', '--data-dir', dataDir], { env: { ...env, REDIS_URL } });

  const { stdout, stderr } = await exported(redisUrl);
  expect(stderr).toBe('');
  expect(stdout.trim().split('\r\n')).toEqual([
    'time,feed,vehicle,line,tripKey,lat,lon,speed,bearing,delay,occupancy,occupancyPercent',
    '2026-01-05T08:01:00Z,buses,v1,,,60,25,,,,FULL,120',
  ]);
  expect(await exported(`${dataDir}/no-socket`)).toMatchObject({
    stdout,
    stderr: expect.stringContaining('The last minutes may be missing'),
  });
});

async function exportVisits(redisOf: TestRuntime, databaseOf: TestRuntime) {
  await databaseNoter(redisOf)();
  await leaveWaiting(redisOf, 1);
  const { redisUrl, redisPrefix, dataDir } = redisOf.options;
  const env = { REDIS_URL: redisUrl, LINEPULSE_PREFIX: redisPrefix, DATABASE_URL: databaseOf.options.databaseUrl };
  return runLinepulse(['export', 'visits', '--data-dir', dataDir], { env });
}

it("moves no rows from one installation's Redis into another's database", async () => {
  const [one, other] = [await runtimes.open(), await runtimes.open()];
  expect((await exportVisits(one, other)).stderr).toContain('not known to belong with this database');
  expect(await other.db.query('SELECT FROM observed_trips')).toEqual([]);
  expect(await outboxOf(one.broker, 'city').list()).toHaveLength(2);
});

it('fails, and exports nothing, if the waiting visits cannot be stored', async () => {
  const runtime = await runtimes.open();
  await runtime.db.query('ALTER TABLE observed_trips ADD CHECK (false)');
  const stderr = expect.stringContaining('could not be stored');
  expect(await exportVisits(runtime, runtime)).toMatchObject({ code: 1, stdout: '', stderr });
});

it("exports what waits in a data directory's Redis, while that runs and after", { timeout: 180_000 }, async () => {
  const dataDir = scratchFolder();
  const exported = async () => (await runLinepulse(['export', 'visits', '--data-dir', dataDir])).stdout;
  const services = await startServices(embeddedOptions(dataDir));
  const runtime = await openRuntime({ ...surroundingsOf(configFor([], {}), dataDir), ...services });
  try {
    await leaveWaiting(runtime, 1);
    expect(await exported()).toContain(',s1,');
    await leaveWaiting(runtime, 2);
  } finally {
    await runtime.close().then(services.stop);
  }
  expect(await exported()).toContain(',s2,');
});
