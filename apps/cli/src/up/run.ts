import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { startApi } from '@linepulse/api';
import { InputError } from '@linepulse/base';
import type { Config } from '@linepulse/config';
import { DAY } from '@linepulse/model';
import { startServices } from '@linepulse/services';
import { areasOf } from '@linepulse/statistics/positions';
import { startTracing } from '@linepulse/telemetry';
import { noteLatestFolder, noteRedisPrefix } from '../data-dirs.ts';
import { Lifetime } from '../lifetime.ts';
import { print } from '../output.ts';
import { ROLE_NAMES } from '../roles.ts';
import { offerGeometryViews, startRoles, startRuntime, surroundingsOf } from '../start.ts';
import { catchUp } from './catch-up.ts';
import { chooseSource } from './choose-source.ts';
import type { UpOptions } from './source.ts';
import { welcome } from './welcome.ts';

const SOURCES = ROLE_NAMES.slice(0, ROLE_NAMES.indexOf('differ'));
const WORKERS = ROLE_NAMES.filter((name) => name !== 'api' && !SOURCES.includes(name));

export async function runUp(options: UpOptions): Promise<void> {
  await Lifetime.run(async (lifetime) => {
    const source = await chooseSource(options, lifetime);
    const { config } = source;
    refuseMissingFiles(config);
    for (const network of config.networks) areasOf(network);
    config.server.port = options.port ?? config.server.port;
    // This process is the whole installation, so its config is the newest whatever the file's date.
    config.revisionMs = Date.now();

    const surroundings = surroundingsOf(config, join(options.dataDir, source.folder));
    const { log, dataDir } = surroundings;
    const services = await lifetime.keep(startServices({ dataDir, log, env: process.env }));
    if (!services.embedded.database && source.prefixSuffix) keepAllHistory(config);
    await lifetime.keep(startTracing('linepulse'));
    const redisPrefix = surroundings.redisPrefix + (source.prefixSuffix ?? '');
    noteRedisPrefix(dataDir, redisPrefix);
    const runtime = await startRuntime(lifetime, { ...surroundings, ...services, redisPrefix });
    await runtime.db.ready();
    await offerGeometryViews(runtime);

    // The API comes first, so that a port in use is refused at once and people can watch the rest start.
    const api = await lifetime.keep(startApi(runtime));
    noteLatestFolder(options.dataDir, source.folder);
    await startRoles(lifetime, runtime, WORKERS);
    await print(welcome(config, api.url, dataDir));

    const driven = (async () => {
      await source.prepare?.(runtime);
      await startRoles(lifetime, runtime, SOURCES);
      await Promise.all([source.drive?.(runtime), catchUp(lifetime, runtime, services)]);
      await lifetime.interrupted;
    })();
    const failure = await Promise.race([lifetime.interrupted, services.failed, driven]);
    if (failure) throw failure;
    log.info('Stopping');
  });
}

function refuseMissingFiles({ networks }: Config): void {
  for (const { id, gtfs, areas } of networks) {
    for (const path of [gtfs?.location, areas]) {
      if (!path || /^https?:/i.test(path) || existsSync(path)) continue;
      throw new InputError('missing-file', `${path}, named for the network ${id}, does not exist.`, 'Check the path.');
    }
  }
}

/** A demo or a replay may be a guest in a real database, whose history is not its to expire. */
function keepAllHistory({ retention }: Config): void {
  const forEver = 50 * 365 * DAY;
  Object.assign(retention, {
    positionsSeconds: forEver,
    windowsSeconds: forEver,
    hourlySeconds: forEver,
    visitsSeconds: forEver,
  });
}
