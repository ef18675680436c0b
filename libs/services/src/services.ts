import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '@linepulse/base';
import type { Context } from './context.ts';
import { type Layout, layoutOf } from './data-dir.ts';
import { startDatabase } from './database/start.ts';
import { askHolder, type Lock, lockDataDir } from './lock.ts';
import { ensureProgram } from './programs/install.ts';
import { REDIS } from './programs/redis.ts';
import { startRedis } from './redis.ts';
import type { Service } from './supervise.ts';

export interface ServiceAddresses {
  /** A URL, or the absolute path of a socket. ioredis takes either. */
  redisUrl: string;
  databaseUrl: string;
  embedded: { redis: boolean; database: boolean };
}

export interface Services extends ServiceAddresses {
  /** Resolves if a child has died and cannot be started again. */
  failed: Promise<Error>;
  /** Call it once the workers have drained. */
  stop(): Promise<void>;
}

type Options = Context & { dataDir: string };

const external = (url: string): Service => ({ url, failed: new Promise(() => {}), async stop() {} });

/** For `catch`: a start that fails leaves nothing behind. */
const undoing = (undo: () => Promise<void>) => (error: unknown) => undo().then(() => Promise.reject(error));

function refuseWindows(): void {
  if (process.platform !== 'win32') return;
  const advice = 'Run Linepulse in WSL, or with `docker compose up`.';
  throw new InputError('unsupported-platform', 'The embedded services do not run on Windows', advice);
}

async function startBoth(layout: Layout, durable: boolean, context: Context): Promise<Services> {
  refuseWindows();
  const { REDIS_URL, DATABASE_URL } = context.env;
  const lock = await lockDataDir(layout, 'up');
  const { sockets } = lock;
  const redis = REDIS_URL
    ? external(REDIS_URL)
    : ensureProgram(REDIS, context).then((command) =>
        startRedis({ command, folder: layout.redis, sockets, durable }, context),
      );
  const database = DATABASE_URL ? external(DATABASE_URL) : startDatabase({ layout, sockets, durable }, context);
  const stop = () => stopAll(lock, [redis, database]);
  const started = await Promise.all([redis, database]).catch(undoing(stop));
  const addresses: ServiceAddresses = {
    redisUrl: started[0].url,
    databaseUrl: started[1].url,
    embedded: { redis: !REDIS_URL, database: !DATABASE_URL },
  };
  lock.announce(JSON.stringify(addresses));
  return { ...addresses, failed: Promise.race(started.map(({ failed }) => failed)), stop };
}

async function stopAll(lock: Lock, services: (Service | Promise<Service>)[]): Promise<void> {
  await Promise.allSettled(services.map(async (service) => (await service).stop()));
  await lock.release();
}

/** For `up`. Takes the data directory, so call it before anything else writes there. */
export const startServices = (options: Options): Promise<Services> =>
  startBoth(layoutOf(options.dataDir), true, options);

/** The services of the `up` that holds the data directory, if one does. Waits for one that is still starting. */
export async function findRunningServices(dataDir: string): Promise<ServiceAddresses | null> {
  const answer = await askHolder(layoutOf(dataDir));
  return answer ? JSON.parse(answer) : null;
}

interface ReaderServices extends Pick<Services, 'databaseUrl' | 'stop'> {
  /** Set if the data directory has a Redis of its own. Stop that one first. */
  startRedis?: () => Promise<Service>;
}

/** For reading history when no `up` runs. Other readers, and an `up`, wait until this one stops. */
export async function startDatabaseOnly(options: Options): Promise<ReaderServices> {
  if (options.env.DATABASE_URL) return { databaseUrl: options.env.DATABASE_URL, async stop() {} };
  refuseWindows();
  const layout = layoutOf(options.dataDir);
  const lock = await lockDataDir(layout, 'reader');
  const database = startDatabase({ layout, sockets: lock.sockets, durable: true }, options);
  const stop = () => stopAll(lock, [database]);
  const redis = async () => {
    const command = await ensureProgram(REDIS, options);
    return startRedis({ command, folder: layout.redis, sockets: lock.sockets, durable: true }, options);
  };
  const { url } = await database.catch(undoing(stop));
  return { databaseUrl: url, stop, ...(existsSync(layout.redis) && { startRedis: redis }) };
}

/** Empty services that keep nothing, in place of those that the environment does not name. */
export async function startThrowawayServices({ log, env }: Context): Promise<Services> {
  const folder = await mkdtemp(join(tmpdir(), 'linepulse-'));
  const remove = () => rm(folder, { recursive: true, force: true });
  const services = await startBoth(layoutOf(folder), false, { log, env }).catch(undoing(remove));
  return { ...services, stop: () => services.stop().then(remove) };
}
