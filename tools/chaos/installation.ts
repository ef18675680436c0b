import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Config, loadConfig } from '@linepulse/config';
import { openTimetable } from '@linepulse/fetcher';
import { openRuntime, type Runtime, type RuntimeOptions } from '@linepulse/pipeline';
import type { City } from '@linepulse/simulator';
import { createLogger } from '@linepulse/telemetry';
import { startFeedServer } from '../testing/feed-server.ts';
import {
  CITIES,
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
  runtime: Runtime;
  /** Rewrites the config, for the processes that start from now on. */
  setShards(count: number): void;
}

export function runtimeOptions(config: Config, dataDir: string) {
  const redact = (text: string) => text;
  return { config, dataDir, redact, clock: Date.now, log: createLogger({ redact, level: 'error' }) };
}

export async function install(scope: Scope, addresses: Addresses): Promise<Installation> {
  const folder = scope.folder();
  const tapes = tapesOn(scope.keep(await startFeedServer()));
  const configFile = join(folder, 'linepulse.yaml');
  function setShards(shards: number): void {
    const networks = Object.fromEntries(NETWORKS.map((id) => [id, { gtfs: `${id}.zip`, feeds: feedsOf(id, tapes) }]));
    const pipeline = { shards, window: `${SNAPSHOTS_PER_WINDOW * STEP_SECONDS}s` };
    writeFileSync(`${configFile}.new`, JSON.stringify({ networks, pipeline, server: { basemap: 'off' } }));
    renameSync(`${configFile}.new`, configFile);
  }
  setShards(FIRST_SHARD_COUNT);

  const options = runtimeOptions(loadConfig(configFile, {}), join(folder, '.linepulse'));
  const runtime = scope.keep(await openRuntime({ ...options, ...addresses }));
  for (const [network, city] of CITIES) await adoptTimetable(runtime, folder, network, city);
  return { folder, tapes, runtime, setShards };
}

/** Polls do not wait for a slow import, and every run must read its first snapshot against the timetable. */
export async function adoptTimetable({ timetables, log }: Runtime, folder: string, network: string, city: City) {
  const zip = join(folder, `${network}.zip`);
  writeFileSync(zip, city.timetableZip(TIMETABLE_YEAR));
  await timetables.adopt(network, await openTimetable(zip, log));
}

/** Sets an interval below the least that a config file may have. */
export function pollRapidly({ networks }: Config): void {
  for (const feed of networks.flatMap(({ feeds }) => feeds)) if (feed.kind === 'http') feed.intervalSeconds = 0.05;
}

const feedsOf = (network: string, tapes: Tape[]) =>
  Object.fromEntries(
    tapes.filter(({ ref }) => ref.network === network).map(({ ref, url }) => [ref.feed, { url, interval: '1s' }]),
  );
