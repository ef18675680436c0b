import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '@linepulse/config';
import { InputError } from '@linepulse/model';
import { startServices } from '@linepulse/services';
import { startTracing } from '@linepulse/telemetry';
import type { UpOptions } from '../commands/up.ts';
import { noteLatestFolder } from '../data-dirs.ts';
import { Lifetime } from '../lifetime.ts';
import { ROLE_NAMES } from '../roles.ts';
import { startRoles, startRuntime, surroundingsOf } from '../start.ts';
import { chooseSource } from './source.ts';

export async function runUp(options: UpOptions): Promise<void> {
  await Lifetime.run(async (lifetime) => {
    const source = await chooseSource(options, lifetime);
    const { config } = source;
    refuseMissingFiles(config);
    config.server.port = options.port ?? config.server.port;
    // This process is the whole installation, so its config is the newest whatever the file's date.
    config.revisionMs = Date.now();

    const surroundings = surroundingsOf(config, join(options.dataDir, source.folder));
    const { log, dataDir } = surroundings;
    const services = await lifetime.keep(startServices({ dataDir, log, env: process.env }));
    noteLatestFolder(options.dataDir, source.folder);
    await lifetime.keep(startTracing('linepulse'));
    const redisPrefix = surroundings.redisPrefix + (source.prefixSuffix ?? '');
    const runtime = await startRuntime(lifetime, { ...surroundings, ...services, redisPrefix });
    await runtime.db.ready();

    await source.prepare?.(runtime);
    await startRoles(lifetime, runtime, ROLE_NAMES);

    const driven = source.drive?.(runtime).then(() => lifetime.interrupted) ?? lifetime.interrupted;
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
