import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { appendFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { childPid, embeddedOptions, query } from '@linepulse/tools/testing/embedded';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { scratchFolder } from '@linepulse/tools/testing/runtime';
import { findRedis } from '@linepulse/tools/testing/services/programs';
import { Redis } from 'ioredis';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { findRunningServices, startDatabaseOnly, startServices, startThrowawayServices } from './services.ts';

const EXTERNAL = { REDIS_URL: 'redis://127.0.0.1:1', DATABASE_URL: 'postgres://127.0.0.1:1/none' };

const PARENT = `
  import { startServices } from '@linepulse/services';
  const log = { debug: console.log, info: console.log, warn: console.log };
  const services = await startServices({ dataDir: process.argv[1], log, env: { PATH: process.env.PATH } });
  process.on('SIGINT', () => console.log('draining'));
  console.log('ready');`;

beforeAll(async () => void (await findRedis()));

async function started(options: ReturnType<typeof embeddedOptions>) {
  const services = await startServices(options);
  onTestFinished(() => services.stop());
  return services;
}

async function askRedis(url: string, command: string, ...args: string[]) {
  const client = new Redis(url, { retryStrategy: () => null }).on('error', () => {});
  return client.call(command, ...args).finally(() => client.disconnect());
}

/** The live processes of a child's group: the server, and the shell that ties it to its parent. */
function membersOf(group: number): string[] {
  const table = execFileSync('ps', ['-A', '-o', 'pgid=,stat=,pid='], { encoding: 'utf8' });
  return table.split('\n').filter((row) => new RegExp(`^\\s*${group}\\s+[^Z\\s]`).test(row));
}

it('uses the servers that the environment names', async () => {
  const dataDir = scratchFolder();
  const services = await started({ ...embeddedOptions(dataDir), env: EXTERNAL });
  const embedded = { redis: false, database: false };
  const expected = { redisUrl: EXTERNAL.REDIS_URL, databaseUrl: EXTERNAL.DATABASE_URL, embedded };
  expect(services).toMatchObject(expected);
  expect(await findRunningServices(dataDir)).toEqual(expected);
});

describe('the lock on the data directory', () => {
  it('lets one of several simultaneous starts in, and names it to the others', async () => {
    const options = { ...embeddedOptions(scratchFolder()), env: EXTERNAL };
    const outcomes = await Promise.allSettled([1, 2, 3].map(() => started(options)));
    const refusals = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason.message] : []));
    const refusal = `Another Linepulse (process ${process.pid}) is using the data directory ${options.dataDir}`;
    expect(refusals).toEqual([refusal, refusal]);
  });

  it('explains a data directory that cannot be made', async () => {
    const options = embeddedOptions(join(import.meta.filename, 'data'));
    await expect(startServices(options)).rejects.toMatchObject({ code: 'data-dir-unusable' });
  });
});

it('runs private children under a long path, restarts those that die, and leaves the history readable', async () => {
  const dataDir = join(scratchFolder(), 'Länge #1? 100% '.repeat(8));
  const options = embeddedOptions(dataDir);
  const { redisUrl, databaseUrl, stop } = await started(options);
  for (const folder of [dataDir, dirname(redisUrl), join(dataDir, 'redis'), join(dataDir, 'database')]) {
    expect(statSync(folder).mode & 0o777).toBe(0o700);
  }
  const setting = (name: string) => askRedis(redisUrl, 'CONFIG', 'GET', name).then(JSON.stringify);
  expect(await setting('port')).toContain('"0"');
  expect(await setting('maxmemory-policy')).toContain('noeviction');
  await askRedis(redisUrl, 'SET', 'line', '7');
  await query(databaseUrl, "CREATE TABLE lines AS SELECT '7' AS id");

  process.kill(childPid(options.lines, 'Redis'), 'SIGKILL');
  process.kill(childPid(options.lines, 'The database'), 'SIGKILL');
  await expect.poll(() => askRedis(redisUrl, 'GET', 'line'), PATIENTLY).toBe('7');
  await expect.poll(() => query(databaseUrl, 'TABLE lines'), PATIENTLY).toEqual([{ id: '7' }]);

  await stop();
  expect(existsSync(dirname(redisUrl))).toBe(false);
  expect(await findRunningServices(dataDir)).toBeNull();
  const reader = await startDatabaseOnly(options);
  onTestFinished(() => reader.stop());
  expect(await query(reader.databaseUrl, 'TABLE lines')).toEqual([{ id: '7' }]);
}, 180_000);

it('keeps its children through Ctrl-C, takes them along when killed, and starts again at once', async () => {
  const dataDir = scratchFolder();
  const args = ['--import', 'tsx', '--input-type=module', '--eval', PARENT, dataDir];
  const parent = spawn(process.execPath, args, { detached: true, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void parent.kill('SIGKILL'));
  const lines: string[] = [];
  createInterface(parent.stdout).on('line', (line) => lines.push(line));
  await expect.poll(() => lines, PATIENTLY).toContain('ready');
  await expect(startServices(embeddedOptions(dataDir))).rejects.toMatchObject({ code: 'data-dir-in-use' });
  const running = await findRunningServices(dataDir);
  if (!running || !parent.pid) throw new Error('The parent does not run');

  // A terminal signals the whole foreground process group.
  process.kill(-parent.pid, 'SIGINT');
  await expect.poll(() => lines, PATIENTLY).toContain('draining');
  await askRedis(running.redisUrl, 'SET', 'line', '7');
  await query(running.databaseUrl, "CREATE TABLE lines AS SELECT '7' AS id");
  expect(lines.at(-1)).toBe('draining');
  const groups = [childPid(lines, 'Redis'), childPid(lines, 'The database')];
  expect(groups.flatMap(membersOf)).toHaveLength(4);

  parent.kill('SIGKILL');
  await once(parent, 'exit');
  const next = await started(embeddedOptions(dataDir));
  expect(await askRedis(next.redisUrl, 'GET', 'line')).toBe('7');
  expect(await query(next.databaseUrl, 'TABLE lines')).toEqual([{ id: '7' }]);
  await expect.poll(() => groups.flatMap(membersOf), PATIENTLY).toEqual([]);
}, 180_000);

describe('an embedded Redis', () => {
  const redisOnly = async () => {
    const options = embeddedOptions(scratchFolder());
    return { ...options, env: { ...options.env, DATABASE_URL: EXTERNAL.DATABASE_URL } };
  };

  it('keeps what its log holds up to the rubbish that a power cut left', async () => {
    const options = await redisOnly();
    const first = await started(options);
    await askRedis(first.redisUrl, 'SET', 'line', '7');
    await first.stop();
    await appendFile(join(options.dataDir, 'redis/appendonlydir/appendonly.aof.1.incr.aof'), Buffer.alloc(4096));
    expect(await askRedis((await started(options)).redisUrl, 'GET', 'line')).toBe('7');
  });

  it('is reported as failed when it cannot be started again', async () => {
    const options = await redisOnly();
    const { failed } = await started(options);
    await rm(join(options.dataDir, 'redis'), { recursive: true });
    process.kill(childPid(options.lines, 'Redis'), 'SIGKILL');
    expect((await failed).message).toMatch(/Redis ended.*No such file or directory/s);
  });
});

it('gives a replay services of its own, fails rather than lose its state, and removes them', async () => {
  const { log, env, lines } = embeddedOptions('');
  const services = await startThrowawayServices({ log, env });
  onTestFinished(() => services.stop());
  expect(await askRedis(services.redisUrl, 'PING')).toBe('PONG');
  expect(await query(services.databaseUrl, 'SELECT 1 AS one')).toEqual([{ one: 1 }]);
  process.kill(childPid(lines, 'Redis'), 'SIGKILL');
  expect((await services.failed).message).toContain('SIGKILL');
  await services.stop();
  expect(existsSync(dirname(dirname(services.redisUrl)))).toBe(false);
});
