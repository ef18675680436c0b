import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configFor, type FeedConfig, type NetworkConfig } from '@linepulse/config';
import { createCity } from '@linepulse/simulator';
import type { Lifetime } from '../lifetime.ts';
import { serveCity } from '../simulation/serve-city.ts';
import type { Source } from './source.ts';

/** An invented city, published on loopback and polled like any agency. */
export async function simulatedSource(lifetime: Lifetime): Promise<Source> {
  const city = createCity();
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
  return { config, folder: 'simulated', prefixSuffix: '-simulated' };
}
