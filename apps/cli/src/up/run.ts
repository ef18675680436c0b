import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { startApi } from '@linepulse/api';
import { InputError } from '@linepulse/base';
import type { Config } from '@linepulse/config';
import { startServices, waitForRoom } from '@linepulse/services';
import { areasOf } from '@linepulse/statistics/positions';
import { startTracing } from '@linepulse/telemetry';
import { noteApiUrl, noteLatestFolder, noteRedisPrefix } from '../data-dirs.ts';
import { Lifetime } from '../lifetime.ts';
import { print } from '../output.ts';
import { askForCatchUp, startRebuilding } from '../replay/rebuild.ts';
import { ROLE_NAMES } from '../roles.ts';
import { claimHistory, inDatabase, inFolder, inRedis } from '../sources/places.ts';
import { offerGeometryViews, startRoles, startRuntime, startWebhooks, surroundingsOf } from '../start.ts';
import { noteStorage } from '../storage.ts';
import { chooseSource } from './choose-source.ts';
import { nearestFolder, watchDisk } from './disk-watch.ts';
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
    // A demo or a replay is no history, and stays out of a real database.
    const env = source.prefixSuffix ? { ...process.env, DATABASE_URL: '' } : process.env;
    const usesDisk = !env.REDIS_URL || !env.DATABASE_URL;
    if (usesDisk) await waitForRoom(nearestFolder(dataDir), { log }, lifetime.signal);
    const services = await lifetime.keep(startServices({ dataDir, log, env }));
    await lifetime.keep(startTracing('linepulse'));
    const redisPrefix = surroundings.redisPrefix + (source.prefixSuffix ?? '');
    noteRedisPrefix(dataDir, redisPrefix);
    noteStorage(dataDir, config.storage);
    const runtime = await startRuntime(lifetime, { ...surroundings, ...services, redisPrefix });
    await runtime.db.transaction((query) => {
      const places = [inDatabase(query), inFolder(dataDir), ...(env.REDIS_URL ? [inRedis(runtime.broker)] : [])];
      return claimHistory(places, config.networks, { sameCity: options.sameCity, hasMadeUpIds: !!options.feed });
    });
    await offerGeometryViews(runtime);

    // The API comes first, so that a port in use is refused at once and people can watch the rest start.
    const api = await lifetime.keep(startApi(runtime, { printsLink: false }));
    noteApiUrl(dataDir, api.url);
    noteLatestFolder(options.dataDir, source.folder);
    await startRoles(lifetime, runtime, WORKERS);
    if (usesDisk) await lifetime.keep(watchDisk(runtime));
    await print(welcome(config, api, dataDir));

    const driven = (async () => {
      await source.prepare?.(runtime);
      await startRoles(lifetime, runtime, SOURCES);
      await startWebhooks(lifetime, runtime);
      await askForCatchUp(runtime);
      await lifetime.keep(startRebuilding(lifetime, runtime, services));
      await source.drive?.(runtime, services);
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
