import { InputError, messageOf } from '@linepulse/base';
import type { Logger } from '@linepulse/telemetry';
import { Cluster, Redis, type RedisOptions } from 'ioredis';

export type RedisClient = Redis | Cluster;

const COMMAND_TIMEOUT_MS = 10_000;
const retryDelayMs = (attempt: number) => Math.min(attempt * 200, 2_000);

/** Opens further connections to a server that has answered once. */
export type Connector = (patience: 'gives-up' | 'waits') => RedisClient;

/**
 * Finds out whether `url` (or a socket path) is one server or a node of a cluster.
 * While Redis is away, a connection that `gives-up` fails its commands; BullMQ's workers need one that `waits`.
 */
export async function connectorFor(url: string, log: Logger): Promise<Connector> {
  const { isCluster, options } = await probe(url);
  const { host, port, username, password, tls } = options;
  let isReported = false;
  return (patience) => {
    const limits: RedisOptions =
      patience === 'waits' ? { maxRetriesPerRequest: null } : { commandTimeout: COMMAND_TIMEOUT_MS };
    const client = isCluster
      ? new Cluster([{ host, port }], {
          redisOptions: { username, password, tls, ...limits },
          clusterRetryStrategy: retryDelayMs,
          // A cluster that has just restarted fails the check, and BullMQ's workers then never take a job again.
          enableReadyCheck: false,
        })
      : new Redis(url, { ...limits, retryStrategy: retryDelayMs });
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
  const redis = new Redis(url, { retryStrategy: null, commandTimeout: COMMAND_TIMEOUT_MS });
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
