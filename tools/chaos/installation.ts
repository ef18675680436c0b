import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Config, loadConfig } from '@linepulse/config';
import { openTimetable } from '@linepulse/fetcher';
import { openRuntime, type Runtime, type RuntimeOptions } from '@linepulse/pipeline';
import type { City } from '@linepulse/simulator';
import { createLogger } from '@linepulse/telemetry';
import { startFeedServer } from '../testing/feed-server.ts';
import { Broadcast } from './harbour.ts';
import {
  CITIES,
  HARBOUR,
  HFP_FEED,
  NETWORKS,
  SNAPSHOTS_PER_WINDOW,
  STEP_SECONDS,
  type Tape,
  TIMETABLE_YEAR,
  tapesOn,
} from './recording.ts';
import type { Scope } from './scope.ts';

export type Addresses = Pick<RuntimeOptions, 'redisUrl' | 'redisPrefix' | 'databaseUrl'>;

const FIRST_SHARD_COUNT = 3;

/** A folder with a config, the publisher that it names, and this process's own view of its services. */
export interface Installation {
  folder: string;
  tapes: Tape[];
  broadcast: Broadcast;
  runtime: Runtime;
  /** Lets the downloads of the late timetables begin. */
  publishTimetables(): void;
  /** Rewrites the config, for the processes that start from now on. */
  setShards(count: number): void;
}

export function runtimeOptions(config: Config, dataDir: string) {
  return { config, dataDir, redact: String, clock: Date.now, log: createLogger({ level: 'error' }) };
}

export async function install(scope: Scope, addresses: Addresses, lateNetworks: string[] = []): Promise<Installation> {
  const folder = scope.folder();
  const server = scope.keep(await startFeedServer());
  const tapes = tapesOn(server);
  const broadcast = await Broadcast.open(scope);
  let publishTimetables = () => {};
  const published = new Promise<void>((resolve) => {
    publishTimetables = resolve;
  });
  const feedsOf = (network: string) =>
    network === HFP_FEED.network ? { [HFP_FEED.feed]: { url: broadcast.gate.url } } : polledFeedsOf(network, tapes);
  const gtfsOf = (network: string) =>
    lateNetworks.includes(network) ? server.url(`/${network}.zip`) : `${network}.zip`;
  const configFile = join(folder, 'linepulse.yaml');
  function setShards(shards: number): void {
    const networks = Object.fromEntries(NETWORKS.map((id) => [id, { gtfs: gtfsOf(id), feeds: feedsOf(id) }]));
    const pipeline = { shards, window: `${SNAPSHOTS_PER_WINDOW * STEP_SECONDS}s` };
    writeFileSync(`${configFile}.new`, JSON.stringify({ networks, pipeline, server: { basemap: 'off' } }));
    renameSync(`${configFile}.new`, configFile);
  }
  setShards(FIRST_SHARD_COUNT);

  const options = runtimeOptions(loadConfig(configFile, {}), join(folder, '.linepulse'));
  const runtime = scope.keep(await openRuntime({ ...options, ...addresses }));
  for (const [network, city] of [...CITIES, [HFP_FEED.network, HARBOUR] as const]) {
    const year = city === HARBOUR ? new Date().getUTCFullYear() : TIMETABLE_YEAR;
    if (!lateNetworks.includes(network)) await adoptTimetable(runtime, folder, network, city, year);
    else server.serve(`/${network}.zip`, () => published.then(() => ({ body: city.timetableZip(year) })));
  }
  return { folder, tapes, broadcast, runtime, publishTimetables, setShards };
}

export async function adoptTimetable(
  { timetables, log }: Runtime,
  folder: string,
  network: string,
  city: City,
  year = TIMETABLE_YEAR,
) {
  const zip = join(folder, `${network}.zip`);
  writeFileSync(zip, city.timetableZip(year));
  await timetables.adopt(network, await openTimetable(zip, log));
}

/** Sets an interval below the least that a config file may have. */
export function pollRapidly({ networks }: Config): void {
  for (const feed of networks.flatMap(({ feeds }) => feeds)) if (feed.kind === 'http') feed.intervalSeconds = 0.05;
}

const polledFeedsOf = (network: string, tapes: Tape[]) =>
  Object.fromEntries(
    tapes.filter(({ ref }) => ref.network === network).map(({ ref, url }) => [ref.feed, { url, interval: '1s' }]),
  );
