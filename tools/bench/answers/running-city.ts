import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { range } from '@linepulse/base';
import { toSeconds } from '@linepulse/model';
import { createCity } from '@linepulse/simulator';
import { startFeedServer } from '../../testing/feed-server.ts';
import { scratchFolder } from '../harness/cache.ts';
import { cpuOf, totalOf } from '../harness/processes.ts';
import type { Defer } from '../harness/report.ts';
import { until } from '../harness/rig.ts';
import { startUp } from '../harness/up.ts';
import { cachedMonth } from './month.ts';
import { FEED, NETWORK } from './simulated-days.ts';

export const LINES = 300;
/** Ten minutes, so that there are open and stored windows, trails and positions. */
const RECENT = { snapshots: 10, seconds: 60 };
const FOR_EVER = '36500d';

/** A copy of the month's data directory. */
export async function copyOfMonth(defer: Defer): Promise<string> {
  const dataDir = scratchFolder(defer);
  cpSync(await cachedMonth(LINES), dataDir, { recursive: true, preserveTimestamps: true });
  // As if today's backup had been made, which would otherwise begin in the middle of the questions.
  mkdirSync(join(dataDir, 'backups', new Date().toISOString().replace(/[-:]|\.\d+/g, '')), { recursive: true });
  return dataDir;
}

export const comeToRest = () => until('a rest', async () => totalOf(await cpuOf(() => sleep(2_000))) < 300);

/** `linepulse up` on the month of history, once it has read the city's last minutes and come to rest. */
export async function startCity(defer: Defer) {
  const dataDir = await copyOfMonth(defer);
  const city = createCity({ lines: LINES });
  const server = await startFeedServer();
  defer(server.close);
  const now = toSeconds(Date.now());
  const times = range(RECENT.snapshots).map((index) => now + (index + 2 - RECENT.snapshots) * RECENT.seconds);
  const served = (name: 'tripUpdates' | 'vehiclePositions' | 'alerts') => {
    const replies = times.map((time) => ({ body: city[name](time), headers: { etag: `"${time}"` } }));
    return { url: server.serve(`/${name}`, ...replies), interval: '1s' };
  };
  const feeds = { [FEED]: served('tripUpdates'), positions: served('vehiclePositions'), alerts: served('alerts') };
  const config = join(dataDir, 'linepulse.yaml');
  const networks = { [NETWORK]: { gtfs: join(dataDir, 'gtfs.zip'), feeds } };
  writeFileSync(
    config,
    JSON.stringify({ networks, retention: { windows: FOR_EVER, hourly: FOR_EVER, visits: FOR_EVER } }),
  );
  const snapshot = join(dataDir, 'trips.pb');
  writeFileSync(snapshot, city.tripUpdates(now));

  const up = await startUp(defer, ['--config', config, '--data-dir', dataDir]);
  const isRead = (path: string) => server.requests(path).filter(({ status }) => status === 304).length > 5;
  await until('the last minutes', () => isRead('/tripUpdates') && isRead('/vehiclePositions'));
  await comeToRest();
  return { up, dataDir, config, snapshot };
}
