import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configFor, type FeedConfig, type NetworkConfig } from '@linepulse/config';
import { openTimetable } from '@linepulse/fetcher';
import { openFeed, readAccepted } from '@linepulse/formats/gtfs-realtime';
import { floorTo, toSeconds } from '@linepulse/model';
import { type FeedRef, type Runtime, readSourceStatus } from '@linepulse/pipeline';
import { createCity } from '@linepulse/simulator';
import manifest from '../../../../package.json' with { type: 'json' };
import type { Lifetime } from '../lifetime.ts';
import type { Receipt, Recording } from '../recordings/recording.ts';
import { play } from '../replay/play.ts';
import { makePast, pastSeconds, recentSeconds, story } from '../simulation/past.ts';
import { serveCity } from '../simulation/serve-city.ts';
import type { Source } from './source.ts';

const PAST_POLL_SECONDS = 30;

/** An invented city, published on loopback and polled like any agency. */
export async function simulatedSource(lifetime: Lifetime): Promise<Source> {
  const historySeconds = pastSeconds(process.env);
  const until = toSeconds(Date.now()) - recentSeconds(historySeconds);
  const city = createCity(historySeconds > 0 ? story() : {});
  const { urls, close } = await serveCity({ city, clock: Date.now });
  lifetime.onEnd(close);
  const folder = await mkdtemp(join(tmpdir(), 'linepulse-city-'));
  lifetime.onEnd(() => rm(folder, { recursive: true }));
  const areas = join(folder, 'districts.geojson');
  await writeFile(areas, JSON.stringify(city.districts));

  const feed = (id: string, url: string, intervalSeconds: number): FeedConfig => ({
    kind: 'http',
    id,
    url,
    headers: {},
    intervalSeconds,
  });
  const network: NetworkConfig = {
    id: 'simulated',
    name: city.name,
    origin: 'simulated',
    credit: null,
    timeZone: city.timeZone,
    gtfs: { location: urls.gtfs, headers: {} },
    areas,
    feeds: [
      feed('trips', urls.tripUpdates, 10),
      feed('positions', urls.vehiclePositions, 5),
      feed('alerts', urls.alerts, 30),
    ],
  };
  const config = configFor([network], process.env);
  // No real map has this city on it.
  config.server.basemap = null;
  return {
    config,
    folder: 'simulated',
    prefixSuffix: '-simulated',
    async prepare(runtime) {
      await adoptOnce(runtime, network.id, urls.gtfs, lifetime.signal);
      const recordings = [
        await recentPast(runtime, { network: network.id, feed: 'trips' }, until, city.tripUpdates),
        await recentPast(runtime, { network: network.id, feed: 'positions' }, until, city.vehiclePositions),
      ];
      await play({ runtime, network: network.id, signal: lifetime.signal }, recordings);
    },
    drive(runtime, { databaseUrl }) {
      const job = { from: until - historySeconds, until, config, databaseUrl, dataDir: runtime.dataDir };
      return makePast(runtime, job, lifetime.signal);
    },
  };
}

/** Making and reading the timetable takes seconds, and it changes only with the year and the release. */
async function adoptOnce({ timetables, dataDir, log }: Runtime, network: string, url: string, signal: AbortSignal) {
  const mark = join(dataDir, `timetable-of-${manifest.version}-${new Date().getUTCFullYear()}`);
  if (existsSync(mark) && (await timetables.inUse(network)).length > 0) return;
  await timetables.adopt(network, await openTimetable(url, log, signal));
  await writeFile(mark, '');
}

/** The polls of the last hour that were not made, so that charts and area speeds have something to show at once. */
async function recentPast(
  { broker, clock }: Runtime,
  ref: FeedRef,
  since: number,
  bodyAt: (time: number) => Uint8Array,
): Promise<Recording> {
  const { snapshotTime = 0 } = await readSourceStatus(broker, ref);
  const now = toSeconds(clock());
  const first = floorTo(Math.max(snapshotTime, since), PAST_POLL_SECONDS) + PAST_POLL_SECONDS;
  function* receipts(): Iterable<Receipt> {
    for (let time = first; time < now; time += PAST_POLL_SECONDS) {
      const read: Receipt['read'] = (timetables) => readAccepted(openFeed(bodyAt(time)), time, timetables);
      yield { timeMs: time * 1000, receivedAtMs: time * 1000, read };
    }
  }
  return { feed: ref.feed, receipts };
}
