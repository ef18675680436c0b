import { setTimeout as sleep } from 'node:timers/promises';
import { type Config, configFor, type NetworkConfig } from '@linepulse/config';
import { Broker, Offsets, readArchiveStatus } from '@linepulse/pipeline';
import { startServices } from '@linepulse/services';
import { Database } from '@linepulse/store';
import { createLogger } from '@linepulse/telemetry';
import { ROLE_NAMES, type RoleName } from '../../../apps/cli/src/roles.ts';
import { scratchFolder } from './cache.ts';
import { type Host, startHost } from './hosts.ts';
import { type Cpu, cpuOf } from './processes.ts';
import { type Hotspot, hotspotsOf } from './profile.ts';
import type { Defer } from './report.ts';

const LOOK_EVERY_MS = 25;
const GIVE_UP_AFTER_MS = 1_200_000;

/** Processes for the roles. They have the embedded Redis and database of `linepulse up`. */
export interface Rig {
  hosts: Host[];
  /** Starts the roles on empty keys and an empty database. All processes stay warm from one installation to the next. */
  install(config: Config): Promise<Installation>;
  /** Gives the clock's offset from the system's. */
  setClock(nowMs: number): Promise<number>;
}

export interface Installation {
  /** The benchmark's own connection. */
  broker: Broker;
  databaseUrl: string;
  cpuOf(work: () => Promise<unknown>): Promise<Cpu>;
  /** Where the workers' main threads spend their time meanwhile. */
  profile(work: () => Promise<unknown>): Promise<Hotspot[]>;
  redisInfo(field: string): Promise<number>;
  /** Waits until all that a network's sources have handed over is in its windows, the database and the archive. */
  drained(network: string, flush?: 'flush'): Promise<void>;
  stop(): Promise<void>;
}

export async function until(what: string, holds: () => Promise<boolean> | boolean): Promise<void> {
  for (const startMs = Date.now(); !(await holds()); await sleep(LOOK_EVERY_MS)) {
    if (Date.now() - startMs > GIVE_UP_AFTER_MS) throw new Error(`Gave up waiting for ${what}`);
  }
}

/** The default settings, with the API on a free port unless one is given. */
export function benchConfig(
  networks: (Partial<NetworkConfig> & Pick<NetworkConfig, 'id' | 'feeds'>)[],
  port = 0,
): Config {
  const unset = { name: null, origin: 'live', credit: null, timeZone: null, gtfs: null, areas: null } as const;
  const config = configFor(
    networks.map((network) => ({ ...unset, ...network })),
    {},
  );
  return { ...config, server: { ...config.server, port } };
}

/** @param layout the roles of each process; by default all in one, as in `linepulse up` */
export async function startRig(defer: Defer, layout: RoleName[][] = [ROLE_NAMES]): Promise<Rig> {
  const hosts: Host[] = [];
  for (const _ of layout) hosts.push(await startHost(defer));

  const redisPrefix = 'linepulse';
  const log = createLogger({ level: 'silent' });
  const env = { ...process.env, REDIS_URL: '', DATABASE_URL: '' };
  const {
    redisUrl,
    databaseUrl,
    embedded,
    stop: stopServices,
  } = await startServices({ dataDir: scratchFolder(defer), log, env });
  const broker = await Broker.open({ url: redisUrl, prefix: redisPrefix, log });
  // Workers that outlived their servers would fill the screen with complaints.
  defer(async () => {
    await Promise.all(hosts.map((host) => host('exit').catch(() => {})));
    await broker.close().then(stopServices);
  });

  async function install(config: Config): Promise<Installation> {
    const options = { config, dataDir: scratchFolder(defer), redisUrl, redisPrefix, databaseUrl, embedded };
    for (const [index, host] of hosts.entries()) await host('start', options, layout[index] ?? []);

    return {
      broker,
      databaseUrl,
      cpuOf,
      async profile(work) {
        await Promise.all(hosts.map((host) => host('startProfile')));
        await work();
        return hotspotsOf(await Promise.all(hosts.map((host) => host('endProfile'))));
      },
      redisInfo: async (field) => Number(new RegExp(`^${field}:(.*)$`, 'm').exec(await broker.redis.info())?.[1]),
      drained: (network, flush) => drained(broker, network, flush),
      async stop() {
        await Promise.all(hosts.map((host) => host('stop')));
        await Promise.all([broker.dropKeys(), emptyDatabase(databaseUrl)]);
      },
    };
  }

  const setClock = async (nowMs: number) => {
    const offsetMs = nowMs - Date.now();
    await Promise.all(hosts.map((host) => host('setClockOffset', offsetMs)));
    return offsetMs;
  };
  return { hosts, install, setClock };
}

async function emptyDatabase(url: string): Promise<void> {
  const db = new Database(url);
  const tables = await db.query<{ name: string }>(
    "SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema AND tablename <> 'linepulse_migrations'",
  );
  await db.query(`TRUNCATE ${tables.map(({ name }) => name)}`);
  await db.close();
}

async function drained(broker: Broker, network: string, flush?: 'flush'): Promise<void> {
  const offsets = () => Offsets.read(broker, network);
  await until('the differs and shards', async () => {
    const { feedsWithWork, shardsWithWork } = await offsets();
    return feedsWithWork.length + shardsWithWork.length === 0;
  });
  // Their own jobs would come to it within seconds.
  await Promise.all([
    broker.nudge('write', [{ network, ...(flush && { flush }) }]),
    broker.nudge('archive', [{ network }]),
  ]);
  await until('the writer', async () => (await broker.queue('write').getJobCountByTypes('active', 'waiting')) === 0);
  await until('the archiver', async () => (await readArchiveStatus(broker, network)).waitingBytes === 0);
}
