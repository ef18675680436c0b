import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startChild } from '@linepulse/services';
import { startTcpGate } from '../tcp-gate.ts';
import { freePort } from './ports.ts';
import { findRedis } from './programs.ts';
import { ask, type RestartableRedis, startRestartableRedis } from './redis.ts';

export interface FailingOverRedis {
  /** Leads to whichever server is the primary. */
  url: string;
  primary(): RestartableRedis;
  /** Resolves when the replica has become the primary. It may be called again. */
  failOver(): Promise<void>;
  stop(): Promise<void>;
}

async function untilSays({ url }: { url: string }, pattern: RegExp, ...command: [string, ...string[]]): Promise<void> {
  while (!pattern.test(await ask(url, ...command).catch(String))) await sleep(50);
}

async function follow(replica: RestartableRedis, primary: RestartableRedis): Promise<void> {
  await ask(replica.url, 'REPLICAOF', '127.0.0.1', primary.port);
  await untilSays(replica, /master_link_status:up/, 'INFO', 'replication');
  await untilSays(primary, /state=online/, 'INFO', 'replication');
}

async function startPair(password?: string): Promise<[primary: RestartableRedis, replica: RestartableRedis]> {
  const pair = await Promise.all([startRestartableRedis({ password }), startRestartableRedis({ password })]);
  await follow(pair[1], pair[0]);
  return pair;
}

/**
 * A primary and a replica behind one address, as a managed service has them. A failover loses no write, and leaves the
 * open connections on the old primary, which then answers READONLY.
 */
export async function startRedisBehindOneAddress({ password }: { password?: string } = {}): Promise<FailingOverRedis> {
  let [primary, replica] = await startPair(password);
  const gate = await startTcpGate(primary.url);
  return {
    url: gate.url,
    primary: () => primary,
    async failOver() {
      // A server that was restarted meanwhile has forgotten its role.
      await follow(replica, primary);
      await ask(primary.url, 'FAILOVER');
      await untilSays(primary, /role:slave.*master_failover_state:no-failover/s, 'INFO', 'replication');
      [primary, replica] = [replica, primary];
      gate.pointAt(primary.url);
    },
    async stop() {
      gate.close();
      await Promise.all([primary.stop(), replica.stop()]);
    },
  };
}

/** A pair that a sentinel watches. The URL names a dead sentinel first. A failover kills the primary. */
export async function startRedisWithSentinel({ password }: { password?: string } = {}): Promise<FailingOverRedis> {
  let [primary, replica] = await startPair(password);
  const [folder, port] = [await mkdtemp(join(tmpdir(), 'linepulse-test-sentinel-')), await freePort()];
  const settings = [
    ...['bind 127.0.0.1', `port ${port}`, `dir ${folder}`, `sentinel monitor main 127.0.0.1 ${primary.port} 1`],
    ...['sentinel down-after-milliseconds main 1000', 'sentinel failover-timeout main 3000'],
    ...(password ? [`sentinel auth-pass main ${JSON.stringify(password)}`] : []),
  ];
  await writeFile(join(folder, 'sentinel.conf'), settings.join('\n'));
  const sentinel = { url: `redis://127.0.0.1:${port}` };
  const child = await startChild({
    name: 'Sentinel',
    // `redis-sentinel` is another name for the same program.
    command: await findRedis(),
    args: [join(folder, 'sentinel.conf'), '--sentinel'],
    isReady: async () =>
      /master-link-status,ok/.test(await ask(sentinel.url, 'SENTINEL', 'REPLICAS', 'main').catch(String)),
  });
  const login = password ? `:${encodeURIComponent(password)}@` : '';
  return {
    url: `redis+sentinel://${login}127.0.0.1:${await freePort()},127.0.0.1:${port}/main`,
    primary: () => primary,
    async failOver() {
      await ask(primary.url, 'CLIENT', 'PAUSE', 60_000, 'WRITE');
      const [, offset] = /master_repl_offset:(\d+)/.exec(await ask(primary.url, 'INFO', 'replication')) ?? [];
      const replicated = async () => /slave_repl_offset:(\d+)/.exec(await ask(replica.url, 'INFO', 'replication'))?.[1];
      while (Number(await replicated()) < Number(offset)) await sleep(20);
      await primary.kill();
      await untilSays(sentinel, new RegExp(`,${replica.port}$`), 'SENTINEL', 'GET-MASTER-ADDR-BY-NAME', 'main');
      [primary, replica] = [replica, primary];
      await replica.restart();
      await follow(replica, primary);
    },
    async stop() {
      await Promise.all([child.kill(), primary.stop(), replica.stop()]);
      await rm(folder, { recursive: true, force: true });
    },
  };
}
