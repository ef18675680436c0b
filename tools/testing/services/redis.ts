import { cp, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startChild } from '@linepulse/services';
import { Redis } from 'ioredis';
import { dockerAnswers, startContainer } from './docker.ts';
import { freePort } from './ports.ts';
import { findRedis } from './programs.ts';

const CLUSTER_NODES = 3;
const CLUSTER_SLOTS = 16_384;
const SETTINGS = [
  '--save',
  '',
  '--rdbcompression',
  'no',
  '--auto-aof-rewrite-percentage',
  '300',
  '--maxmemory-policy',
  'noeviction',
];
// While a sync is under way Redis puts off its writes, and a kill would then lose what it has acknowledged.
const APPEND_ONLY = ['--appendonly', 'yes', '--appendfsync', 'no'];

export interface TestRedis {
  url: string;
  port: number;
  stop(): Promise<void>;
}

export interface RestartableRedis extends TestRedis {
  /** SIGKILL. */
  kill(): Promise<void>;
  /** Kills the server if it runs, and starts it on the same port from its append-only file. */
  restart(): Promise<void>;
  /** Copies its files as they are now, and gives a function that restarts the server from that copy. */
  copyFiles(): Promise<() => Promise<void>>;
}

export interface TestRedisCluster {
  /** The first node's. */
  url: string;
  nodes: RestartableRedis[];
  stop(): Promise<void>;
}

const urlOf = (port: number) => `redis://127.0.0.1:${port}`;

async function ask(port: number, command: string, ...args: (string | number)[]): Promise<string> {
  const client = new Redis(urlOf(port), { retryStrategy: () => null, enableReadyCheck: false }).on('error', () => {});
  try {
    return String(await client.call(command, ...args));
  } finally {
    if (client.status !== 'end') client.disconnect();
  }
}

async function startLocal(settings: string[]): Promise<RestartableRedis> {
  const command = await findRedis();
  const folder = await mkdtemp(join(tmpdir(), 'linepulse-test-redis-'));
  const [files, copy] = [join(folder, 'files'), join(folder, 'copy')];
  await mkdir(files);
  const port = await freePort();
  const args = ['--bind', '127.0.0.1', '--port', `${port}`, '--dir', files, ...SETTINGS, ...settings];
  const isReady = async () => (await ask(port, 'PING').catch(String)) === 'PONG';
  const start = () => startChild({ name: 'Redis', command, args, isReady });
  let child = await start();
  return {
    url: urlOf(port),
    port,
    kill: () => child.kill(),
    async restart() {
      await child.kill();
      child = await start();
    },
    async copyFiles() {
      await cp(files, copy, { recursive: true });
      return async () => {
        await child.kill();
        await rm(files, { recursive: true });
        await rename(copy, files);
        child = await start();
      };
    },
    async stop() {
      await child.kill();
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

export async function startRedis(): Promise<TestRedis> {
  if (!(await dockerAnswers())) return startLocal([]);
  const { port, stop } = await startContainer({
    image: 'redis:7-alpine',
    port: 6379,
    command: ['redis-server', ...SETTINGS],
    readyLog: { message: 'Ready to accept connections', times: 1 },
  });
  return { url: urlOf(port), port, stop };
}

/** Always a local program, since a restarted container does not keep its port. */
export const startRestartableRedis = (): Promise<RestartableRedis> => startLocal(APPEND_ONLY);

/** Three local primaries with append-only files. */
export async function startRedisCluster(): Promise<TestRedisCluster> {
  const nodes: RestartableRedis[] = [];
  const firstSlot = (index: number) => Math.floor((index * CLUSTER_SLOTS) / CLUSTER_NODES);
  for (let index = 0; index < CLUSTER_NODES; index++) {
    const busPort = await freePort();
    const node = await startLocal([...APPEND_ONLY, '--cluster-enabled', 'yes', '--cluster-port', `${busPort}`]);
    await ask(node.port, 'CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
    await ask(node.port, 'CLUSTER', 'ADDSLOTSRANGE', firstSlot(index), firstSlot(index + 1) - 1);
    for (const earlier of nodes) await ask(earlier.port, 'CLUSTER', 'MEET', '127.0.0.1', node.port, busPort);
    nodes.push(node);
  }
  for (const { port } of nodes) {
    while (!(await ask(port, 'CLUSTER', 'INFO')).includes('cluster_state:ok')) await sleep(100);
  }
  const [first] = nodes;
  if (!first) throw new Error('A cluster has no nodes');
  return {
    url: first.url,
    nodes,
    async stop() {
      await Promise.all(nodes.map((node) => node.stop()));
    },
  };
}
