import { InputError, messageOf } from '@linepulse/base';
import { loadConfig } from '@linepulse/config';
import { areasOf } from '@linepulse/statistics/positions';
import { startTracing } from '@linepulse/telemetry';
import { Lifetime } from '../lifetime.ts';
import { DEFAULT_CONFIG_FILE } from '../options.ts';
import { startRebuilding } from '../replay/rebuild.ts';
import type { RoleName } from '../roles.ts';
import { claimHistory, inDatabase, inRedis } from '../sources/places.ts';
import { offerGeometryViews, startRoles, startRuntime, startWebhooks, surroundingsOf } from '../start.ts';
import { serveHealth } from './health.ts';

interface WorkerOptions {
  config?: string;
  dataDir: string;
  host?: string;
  port?: number;
  healthPort?: number;
  sameCity?: boolean;
}

function required(name: string): string {
  const value = process.env[name];
  if (value) return value;
  const advice = 'A worker shares its services with the others. To run everything on one machine, use `linepulse up`.';
  throw new InputError('missing-service', `${name} is not set.`, advice);
}

export async function runWorker(role: RoleName, options: WorkerOptions): Promise<void> {
  const config = loadConfig(options.config ?? DEFAULT_CONFIG_FILE, process.env);
  config.server.host = options.host ?? config.server.host;
  config.server.port = options.port ?? config.server.port;
  if (role === 'aggregator' || role === 'api') for (const network of config.networks) areasOf(network);
  const services = { redisUrl: required('REDIS_URL'), databaseUrl: required('DATABASE_URL') };

  await Lifetime.run(async (lifetime) => {
    await lifetime.keep(startTracing(`linepulse-${role}`));
    const runtime = await startRuntime(lifetime, {
      ...surroundingsOf(config, options.dataDir),
      ...services,
      // Part of opening the database, so that a worker that starts while it is down writes nothing unchecked.
      upgradeDatabase: (query) => claimHistory([inDatabase(query)], config.networks, options),
    });
    await runtime.db.ready().catch((error) => {
      if (error instanceof InputError) throw error;
      runtime.log.warn(`${messageOf(error)}. Rows will wait in Redis`);
    });
    await claimHistory([inRedis(runtime.broker)], config.networks, options);
    if (role === 'aggregator') void offerGeometryViews(runtime);
    await startRoles(lifetime, runtime, [role]);
    if (role === 'aggregator') await startWebhooks(lifetime, runtime);
    if (role === 'archiver') await lifetime.keep(startRebuilding(lifetime, runtime, services));
    if (options.healthPort !== undefined) await lifetime.keep(serveHealth(runtime, options.healthPort, options.host));
    runtime.log.info(`The ${role} is running`);
    await lifetime.interrupted;
  });
}
