import { messageOf } from '@linepulse/base';
import { configFor } from '@linepulse/config';
import { flushOutbox, knownNetworks } from '@linepulse/pipeline';
import { findRunningServices, startDatabaseOnly } from '@linepulse/services';
import { POSITIONS } from '@linepulse/statistics/positions';
import { VISITS } from '@linepulse/statistics/visits';
import type { Logger } from '@linepulse/telemetry';
import { notedRedisPrefix } from '../data-dirs.ts';
import type { Lifetime } from '../lifetime.ts';
import { redisPrefixOfEnv, startRuntime, surroundingsOf } from '../start.ts';

/**
 * The database of the `up` that holds the data directory if one runs, else the directory's own; DATABASE_URL overrules
 * both. `flush` stores in it what still waits in Redis, if it is known which Redis belongs with that database.
 */
export async function historyServices(lifetime: Lifetime, dataDir: string, log: Logger) {
  const { DATABASE_URL, REDIS_URL } = process.env;
  const holder = await findRunningServices(dataDir);
  const running = holder && (DATABASE_URL || holder.databaseUrl) === holder.databaseUrl ? holder : null;
  const own = running ? null : await lifetime.keep(startDatabaseOnly({ dataDir, log, env: process.env }));
  const databaseUrl = running?.databaseUrl ?? own?.databaseUrl ?? '';

  async function storeWaiting(network: string | undefined): Promise<void> {
    const redisUrl = running?.redisUrl || REDIS_URL || (own?.startRedis && (await lifetime.keep(own.startRedis())).url);
    if (!redisUrl) return;
    const redisPrefix = ((running || !DATABASE_URL) && notedRedisPrefix(dataDir)) || redisPrefixOfEnv();
    const surroundings = surroundingsOf(configFor([], process.env), dataDir, 'warn');
    const runtime = await startRuntime(lifetime, { ...surroundings, redisUrl, redisPrefix, databaseUrl });
    for (const id of network ? [network] : await knownNetworks(runtime.broker, [])) {
      for (const statistic of [VISITS, POSITIONS]) await flushOutbox(runtime, id, statistic);
    }
  }
  const warn = (error: unknown) =>
    log.warn(`The last minutes may be missing, as they wait in Redis: ${messageOf(error)}`);
  return { databaseUrl, flush: (network: string | undefined) => storeWaiting(network).catch(warn) };
}
