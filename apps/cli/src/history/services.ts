import { InputError, messageOf } from '@linepulse/base';
import { configFor } from '@linepulse/config';
import { flushOutbox, isOwnDatabase, knownNetworks } from '@linepulse/pipeline';
import { findRunningServices, startDatabaseOnly } from '@linepulse/services';
import { ACCURACY } from '@linepulse/statistics/accuracy';
import { POSITIONS } from '@linepulse/statistics/positions';
import { VISITS } from '@linepulse/statistics/visits';
import type { Logger } from '@linepulse/telemetry';
import { notedRedisPrefix } from '../data-dirs.ts';
import type { Lifetime } from '../lifetime.ts';
import { redisPrefixOfEnv, startRuntime, surroundingsOf } from '../start.ts';

/**
 * The database of the `up` that holds the data directory if one runs, else the directory's own; DATABASE_URL overrules
 * both. `flush` stores in it what still waits in Redis, if it is known which Redis belongs with that database.
 * It fails if those rows cannot be stored, as the history would then be read without them.
 */
export async function historyServices(lifetime: Lifetime, dataDir: string, log: Logger) {
  const { DATABASE_URL, REDIS_URL } = process.env;
  const holder = await findRunningServices(dataDir);
  const running = holder && (DATABASE_URL || holder.databaseUrl) === holder.databaseUrl ? holder : null;
  const own = running ? null : await lifetime.keep(startDatabaseOnly({ dataDir, log, env: process.env }));
  const databaseUrl = running?.databaseUrl ?? own?.databaseUrl ?? '';

  async function openOwnRedis() {
    const redisUrl = running?.redisUrl || REDIS_URL || (own?.startRedis && (await lifetime.keep(own.startRedis())).url);
    if (!redisUrl) return null;
    const redisPrefix = ((running || !DATABASE_URL) && notedRedisPrefix(dataDir)) || redisPrefixOfEnv();
    const surroundings = surroundingsOf(configFor([], process.env), dataDir, 'warn');
    const runtime = await startRuntime(lifetime, { ...surroundings, redisUrl, redisPrefix, databaseUrl });
    const isPaired = running !== null || (!REDIS_URL && !DATABASE_URL) || (await isOwnDatabase(runtime));
    if (!isPaired) throw new Error('the Redis that was named is not known to belong with this database');
    return runtime;
  }

  async function flush(network: string | undefined): Promise<void> {
    const runtime = await openOwnRedis().catch((error) =>
      log.warn(`The last minutes may be missing, as they wait in Redis: ${messageOf(error)}`),
    );
    if (!runtime) return;
    try {
      for (const id of network ? [network] : await knownNetworks(runtime.broker, [])) {
        for (const statistic of [VISITS, POSITIONS, ACCURACY]) await flushOutbox(runtime, id, statistic);
      }
    } catch (error) {
      const message = `The last minutes of history wait in Redis, and could not be stored: ${messageOf(error)}`;
      throw new InputError('unstored-history', message, 'They are still there. Mend the database, and try again.');
    }
  }
  return { databaseUrl, flush };
}
