import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { startApi } from '@linepulse/api';
import { type Config, configFor, loadConfig, type NetworkConfig, networkWith } from '@linepulse/config';
import type { Runtime } from '@linepulse/pipeline';
import { startServices } from '@linepulse/services';
import { latestWatchedTime, storedNetworks } from '@linepulse/statistics/visits';
import { loadReleasesOfHistory } from '@linepulse/store';
import { releaseInForce } from '@linepulse/timetable';
import { latestDataDir, noteApiUrl } from '../data-dirs.ts';
import { noHistory } from '../history/open.ts';
import { Lifetime } from '../lifetime.ts';
import { configFileOf } from '../options.ts';
import { print } from '../output.ts';
import { startRuntime, surroundingsOf } from '../start.ts';
import { refuseStrayOptions } from './choose-source.ts';
import type { UpOptions } from './source.ts';
import { welcome } from './welcome.ts';

/** Those with a history, each with its settings from the config but none of its sources. */
async function networksOf({ db }: Runtime, { networks }: Config): Promise<NetworkConfig[]> {
  const stored = await storedNetworks(db);
  const unlisted = stored.filter((id) => !networks.some((network) => network.id === id));
  return [
    ...networks.filter(({ id }) => stored.includes(id)),
    ...unlisted.map((id) => networkWith({ id, feeds: [] })),
  ].map((network) => ({ ...network, origin: 'stored', feeds: [], gtfs: null }));
}

/** Lines and stops are named and drawn as on the last day of data. */
async function showLastTimetable({ db, timetables, clock }: Runtime, network: string): Promise<void> {
  const time = await latestWatchedTime(db, network);
  const release = releaseInForce(await loadReleasesOfHistory(db, network), time === null ? clock() : time * 1000);
  if (release) await timetables.show(network, release);
}

/** The API alone, under Redis keys of its own: a worker would retire the feeds, and delete what has expired. */
export async function runOffline(options: UpOptions): Promise<void> {
  refuseStrayOptions(options);
  const file = configFileOf(options);
  const config = file === null ? configFor([], process.env) : loadConfig(file, process.env);
  config.server.port = options.port ?? config.server.port;
  const surroundings = surroundingsOf(config, file === null ? latestDataDir(options.dataDir) : options.dataDir);
  const { log, dataDir } = surroundings;
  if (!process.env.DATABASE_URL && !existsSync(dataDir)) throw noHistory(dataDir);

  await Lifetime.run(async (lifetime) => {
    const services = await lifetime.keep(startServices({ dataDir, log, env: process.env }));
    const redisPrefix = `${surroundings.redisPrefix}-offline-${randomUUID()}`;
    const runtime = await startRuntime(lifetime, { ...surroundings, ...services, redisPrefix });
    lifetime.onEnd(() => runtime.broker.dropKeys());
    config.networks = await networksOf(runtime, config);
    if (config.networks.length === 0) throw noHistory(dataDir);
    for (const { id } of config.networks) await showLastTimetable(runtime, id);
    const api = await lifetime.keep(startApi(runtime, { printsLink: false }));
    noteApiUrl(dataDir, api.url);
    await print(welcome(config, api, dataDir));
    const failure = await Promise.race([lifetime.interrupted, services.failed]);
    if (failure) throw failure;
  });
}
