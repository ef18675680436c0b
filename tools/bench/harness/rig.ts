import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Config, configFor, type NetworkConfig } from '@linepulse/config';
import { Broker, Offsets, readArchiveStatus } from '@linepulse/pipeline';
import { createLogger } from '@linepulse/telemetry';
import { ROLE_NAMES, type RoleName } from '../../../apps/cli/src/roles.ts';
import { startPostgres } from '../../testing/services/postgres.ts';
import { startRestartableRedis } from '../../testing/services/redis.ts';
import { scratchFolder } from './cache.ts';
import { type Host, startHost } from './hosts.ts';
import { processTree, sumOf } from './processes.ts';
import type { Defer } from './report.ts';

const LOOK_EVERY_MS = 25;
const GIVE_UP_AFTER_MS = 1_200_000;
// Its children rewrite the append-only file.
const REDIS_CPU_FIELDS = ['user', 'sys', 'user_children', 'sys_children'].map((part) => `used_cpu_${part}`);

/** CPU time, in milliseconds. */
export type Cpu = Record<'workers' | 'redis' | 'postgres', number>;

/** Redis with its append-only file, a PostgreSQL server, and processes for the roles. */
export interface Rig {
  hosts: Host[];
  /** Starts the roles on empty keys and an empty database. The processes stay warm from one installation to the next. */
  install(config: Config): Promise<Installation>;
  /** Gives the clock's offset from the system's. */
  setClock(nowMs: number): Promise<number>;
}

export interface Installation {
  /** The benchmark's own connection. */
  broker: Broker;
  databaseUrl: string;
  cpuOf(work: () => Promise<unknown>): Promise<Cpu>;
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
  const redis = await startRestartableRedis();
  defer(redis.stop);
  const postgres = await startPostgres();
  defer(postgres.stop);
  const hosts: Host[] = [];
  for (const _ of layout) hosts.push(await startHost(defer));

  async function install(config: Config): Promise<Installation> {
    const [redisPrefix, databaseUrl] = [randomUUID().slice(0, 8), await postgres.createDatabase()];
    const log = createLogger({ redact: String, level: 'silent' });
    const broker = await Broker.open({ url: redis.url, prefix: redisPrefix, log });
    defer(() => broker.close());
    const options = { config, dataDir: scratchFolder(defer), redisUrl: redis.url, redisPrefix, databaseUrl };
    for (const [index, host] of hosts.entries()) await host('start', options, layout[index] ?? []);

    async function redisInfo(field: string): Promise<number> {
      const section = field.startsWith('used_cpu') ? 'cpu' : 'default';
      return Number(new RegExp(`^${field}:(.*)$`, 'm').exec(await broker.redis.info(section))?.[1]);
    }
    async function cpu(): Promise<Cpu> {
      const usages = await Promise.all(hosts.map((host) => host('usage')));
      const redisSeconds = await Promise.all(REDIS_CPU_FIELDS.map(redisInfo));
      const servers = processTree(process.pid).filter(({ command }) => /^\S*postgres\b/.test(command));
      return {
        workers: usages.reduce((sum, { cpuMs }) => sum + cpuMs, 0),
        redis: 1000 * redisSeconds.reduce((sum, seconds) => sum + seconds, 0),
        postgres: sumOf(servers, 'cpuMs'),
      };
    }
    return {
      broker,
      databaseUrl,
      redisInfo,
      async cpuOf(work) {
        const before = await cpu();
        await work();
        const after = await cpu();
        const spent = (part: keyof Cpu) => after[part] - before[part];
        return { workers: spent('workers'), redis: spent('redis'), postgres: spent('postgres') };
      },
      drained: (network, flush) => drained(broker, network, flush),
      async stop() {
        await Promise.all(hosts.map((host) => host('stop')));
        await broker.dropKeys();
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
