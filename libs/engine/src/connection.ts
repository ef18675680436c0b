import { isIP } from 'node:net';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { InputError, messageOf } from '@linepulse/base';
import type { Logger } from '@linepulse/telemetry';
import { Cluster, Redis, type RedisOptions } from 'ioredis';
import { isSentinelUrl, sentinelOptions } from './sentinel-url.ts';

export type RedisClient = Redis | Cluster;

const COMMAND_TIMEOUT_MS = 10_000;
const retryDelayMs = (attempt: number) => Math.min(attempt * 200, 2_000);

// After a failover, the old primary keeps its connections as a replica. The address leads to the new one.
const wasDemoted = ({ message }: Error) => /\bREADONLY\b|^UNBLOCKED .*state changed/.test(message);

const demotedAtMs = new WeakMap<RedisClient, number>();
const RECONNECTS_WITHIN_MS = 1_000;

/** A client that has just left a read-only server counts as connected: that server answers, and it is back at once. */
export const isConnected = (client: RedisClient): boolean =>
  client.status === 'ready' ||
  performance.now() - (demotedAtMs.get(client) ?? Number.NEGATIVE_INFINITY) < RECONNECTS_WITHIN_MS;

const clientOf = (url: string, options: RedisOptions): Redis =>
  isSentinelUrl(url) ? new Redis({ ...sentinelOptions(url), ...options }) : new Redis(url, options);

/** Nodes often announce addresses, while their certificate has only the name in the URL. */
const clusterTls = (seed: string) => ({
  checkServerIdentity: (node: string, certificate: PeerCertificate) =>
    checkServerIdentity(node, certificate) && checkServerIdentity(isIP(node) ? seed : node, certificate),
});

/** Opens further connections to a server that has answered once. */
export type Connector = (patience: 'gives-up' | 'waits') => RedisClient;

/**
 * Finds out whether `url` (or a socket path) is one server, some sentinels or a node of a cluster.
 * While Redis is away, a connection that `gives-up` fails its commands; BullMQ's workers need one that `waits`.
 */
export async function connectorFor(url: string, log: Logger): Promise<Connector> {
  const { isCluster, options } = await probe(url);
  const { host = 'localhost', port, username, password, tls } = options;
  let isReported = false;
  return (patience) => {
    const limits: RedisOptions =
      patience === 'waits' ? { maxRetriesPerRequest: null } : { commandTimeout: COMMAND_TIMEOUT_MS };
    const client: RedisClient = isCluster
      ? new Cluster([{ host, port }], {
          redisOptions: { username, password, tls: tls && clusterTls(host), ...limits },
          dnsLookup: (name, found) => found(null, name),
          clusterRetryStrategy: retryDelayMs,
          // A cluster that has just restarted fails the check, and BullMQ's workers then never take a job again.
          enableReadyCheck: false,
        })
      : clientOf(url, {
          ...limits,
          retryStrategy: retryDelayMs,
          sentinelRetryStrategy: retryDelayMs,
          reconnectOnError(error) {
            if (wasDemoted(error)) demotedAtMs.set(client, performance.now());
            return wasDemoted(error);
          },
        });
    client.on('error', (error) => {
      if (!isReported) log.warn(`Redis is not answering (${messageOf(error)}); trying again`);
      isReported = true;
    });
    client.on('ready', () => {
      if (isReported) log.info('Redis is back');
      isReported = false;
    });
    return client;
  };
}

async function probe(url: string): Promise<{ isCluster: boolean; options: RedisOptions }> {
  const redis = clientOf(url, {
    retryStrategy: null,
    sentinelRetryStrategy: () => null,
    failoverDetector: false,
    commandTimeout: COMMAND_TIMEOUT_MS,
  });
  let cause: unknown;
  redis.on('error', (error) => {
    cause ??= error;
  });
  try {
    return { isCluster: (await redis.info('cluster')).includes('cluster_enabled:1'), options: redis.options };
  } catch (error) {
    const advice = 'Check REDIS_URL, and that the server is running.';
    throw new InputError('redis-unreachable', `Cannot reach Redis: ${messageOf(cause ?? error)}`, advice);
  } finally {
    redis.disconnect();
  }
}
