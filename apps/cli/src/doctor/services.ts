import { constants } from 'node:fs';
import { access, statfs } from 'node:fs/promises';
import { createServer } from 'node:net';
import { resolve } from 'node:path';
import { InputError, messageOf } from '@linepulse/base';
import type { Config } from '@linepulse/config';
import { Broker } from '@linepulse/pipeline';
import { findProgram, findRunningServices, REDIS } from '@linepulse/services';
import { Database } from '@linepulse/store';
import { createLogger } from '@linepulse/telemetry';
import { latestDataDir } from '../data-dirs.ts';
import { redisPrefixOfEnv } from '../start.ts';
import { nearestFolder } from '../up/disk-watch.ts';
import { type Check, fault, note, ok, type Verdict } from './verdict.ts';

export async function checkServices(check: Check, config: Config, dataDir: string): Promise<void> {
  const { REDIS_URL, DATABASE_URL } = process.env;
  await check('Redis', () => (REDIS_URL ? redisServer(REDIS_URL) : embeddedRedis()));
  await check('PostgreSQL', () => (DATABASE_URL ? databaseServer(DATABASE_URL) : [ok('`up` starts an embedded one.')]));
  await check('Data directory', () => room(resolve(dataDir), config.retention.diskBytes));
  await check('Port', async () =>
    (await findRunningServices(latestDataDir(dataDir))) ? [ok('Linepulse is running.')] : port(config.server),
  );
}

async function embeddedRedis(): Promise<Verdict[]> {
  const program = await findProgram(REDIS, process.env);
  return [
    program
      ? ok(`\`up\` starts ${program}.`)
      : note(`${REDIS.name} is not installed. \`up\` will offer to install it.`),
  ];
}

async function redisServer(url: string): Promise<Verdict[]> {
  const broker = await Broker.open({ url, prefix: redisPrefixOfEnv(), log: createLogger({ level: 'silent' }) });
  const info = await broker.redis.info().finally(() => broker.close());
  const field = (name: string) => new RegExp(`^${name}:(.*)`, 'm').exec(info)?.[1] ?? '';
  const [version, policy] = [field('redis_version'), field('maxmemory_policy')];
  const verdicts = [ok(`Version ${version} answers at REDIS_URL.`)];
  if (version.localeCompare('6.2', 'en', { numeric: true }) < 0) verdicts.push(fault(`Linepulse needs ${REDIS.name}.`));
  if (policy && policy !== 'noeviction') {
    verdicts.push(
      fault(`With maxmemory-policy ${policy}, it may drop queued work.\nSet maxmemory-policy to noeviction.`),
    );
  }
  if (field('aof_enabled') === '0')
    verdicts.push(note('A restart would lose the open windows.\nSet appendonly to yes.'));
  return verdicts;
}

async function databaseServer(url: string): Promise<Verdict[]> {
  const db = new Database(url);
  try {
    const { version, mayCreate, hasPostgis, home, own, unpublished } = await db.describe();
    return [
      ok(`Version ${version} answers at DATABASE_URL, ${hasPostgis ? 'with' : 'without'} PostGIS.`),
      ...(mayCreate
        ? []
        : [fault('This user may not create tables.\nGrant it CREATE on the database, or let it own the database.')]),
      ...unpublished.map((view) =>
        note(`The name ${home}.${view} is taken, or closed to this user.\nLinepulse's view is ${own}.${view}.`),
      ),
    ];
  } finally {
    await db.close();
  }
}

async function room(dataDir: string, capBytes: number): Promise<Verdict[]> {
  const nearest = nearestFolder(dataDir);
  await access(nearest, constants.W_OK).catch(() => {
    throw new InputError('data-dir-unusable', `${nearest} cannot be written to.`, 'Pass another --data-dir.');
  });
  const { bavail, bsize } = await statfs(nearest);
  const [free, cap] = [bavail * bsize, capBytes].map((bytes) => `${(bytes / 1e9).toFixed(1)} GB`);
  if (bavail * bsize >= capBytes) return [ok(`${dataDir} has ${free} free.`)];
  return [note(`${dataDir} has ${free} free, and may grow to ${cap}.\nLower retention.disk, or use a larger disk.`)];
}

function port({ host, port }: Config['server']): Promise<Verdict[]> {
  return new Promise((resolve) => {
    const server = createServer()
      .on('error', (error) =>
        resolve([note(`${port} cannot be opened (${messageOf(error)}).\nGive \`up\` another with --port.`)]),
      )
      .listen(port, host, () => server.close(() => resolve([ok(`${port} is free.`)])));
  });
}
