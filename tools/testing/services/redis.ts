import { cp, mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { at } from '@linepulse/base';
import { startChild } from '@linepulse/services';
import { Redis } from 'ioredis';
import type { Certificate } from '../certificates.ts';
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
  '--repl-diskless-sync-delay',
  '0',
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

interface Access {
  password?: string;
  /** With one, the server takes only TLS. */
  tls?: Certificate;
}

const urlOf = (port: number, { password, tls }: Access = {}) =>
  `${tls ? 'rediss' : 'redis'}://${password ? `:${encodeURIComponent(password)}@` : ''}127.0.0.1:${port}`;

async function accessSettings(port: number, folder: string, { password, tls }: Access): Promise<string[]> {
  const login = password ? ['--requirepass', password, '--masterauth', password] : [];
  if (!tls) return [...login, '--port', `${port}`];
  const file = join(folder, 'server.pem');
  const files = ['--tls-cert-file', file, '--tls-key-file', file, '--tls-ca-cert-file', file];
  await writeFile(file, tls.key + tls.cert + (tls.issuer?.cert ?? ''));
  return [
    ...login,
    ...files,
    '--port',
    '0',
    '--tls-port',
    `${port}`,
    '--tls-cluster',
    'yes',
    '--tls-auth-clients',
    'no',
  ];
}

/** One command on a connection of its own. */
export async function ask(url: string, command: string, ...args: (string | number)[]): Promise<string> {
  const tls = url.startsWith('rediss:') ? { tls: { rejectUnauthorized: false } } : {};
  const client = new Redis(url, { ...tls, retryStrategy: () => null, enableReadyCheck: false }).on('error', () => {});
  try {
    return String(await client.call(command, ...args));
  } finally {
    if (client.status !== 'end') client.disconnect();
  }
}

async function startLocal(settings: string[], access: Access = {}): Promise<RestartableRedis> {
  const command = await findRedis();
  const folder = await mkdtemp(join(tmpdir(), 'linepulse-test-redis-'));
  const [files, copy] = [join(folder, 'files'), join(folder, 'copy')];
  await mkdir(files);
  const port = await freePort();
  const url = urlOf(port, access);
  const address = ['--bind', '127.0.0.1', ...(await accessSettings(port, folder, access))];
  const args = [...address, '--dir', files, ...SETTINGS, ...settings];
  const isReady = async () => (await ask(url, 'PING').catch(String)) === 'PONG';
  const start = () => startChild({ name: 'Redis', command, args, isReady });
  let child = await start();
  return {
    url,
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
export const startRestartableRedis = (access?: Access): Promise<RestartableRedis> => startLocal(APPEND_ONLY, access);

/** Three local primaries with append-only files. */
export async function startRedisCluster(access?: Access): Promise<TestRedisCluster> {
  const nodes: RestartableRedis[] = [];
  const firstSlot = (index: number) => Math.floor((index * CLUSTER_SLOTS) / CLUSTER_NODES);
  for (let index = 0; index < CLUSTER_NODES; index++) {
    const busPort = await freePort();
    const node = await startLocal([...APPEND_ONLY, '--cluster-enabled', 'yes', '--cluster-port', `${busPort}`], access);
    await ask(node.url, 'CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
    await ask(node.url, 'CLUSTER', 'ADDSLOTSRANGE', firstSlot(index), firstSlot(index + 1) - 1);
    for (const earlier of nodes) await ask(earlier.url, 'CLUSTER', 'MEET', '127.0.0.1', node.port, busPort);
    nodes.push(node);
  }
  for (const { url } of nodes) {
    while (!(await ask(url, 'CLUSTER', 'INFO')).includes('cluster_state:ok')) await sleep(100);
  }
  return {
    url: at(nodes, 0).url,
    nodes,
    async stop() {
      await Promise.all(nodes.map((node) => node.stop()));
    },
  };
}
