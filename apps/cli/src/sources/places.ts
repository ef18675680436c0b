import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@linepulse/base';
import type { NetworkConfig } from '@linepulse/config';
import type { Broker } from '@linepulse/pipeline';
import type { Query } from '@linepulse/store';
import { goesOnFrom, keepFeedIds, type Sources, sharesFeed, sourcesOf } from './sources.ts';

type ByNetwork = Map<string, Sources>;

/** Somewhere that two cities' data could meet under one network id. */
export interface Place {
  name: string;
  /** How to give another city one of its own. */
  apart: string;
  read(): Promise<ByNetwork>;
  write(sources: ByNetwork): Promise<unknown>;
}

const fileIn = (folder: string) => join(folder, 'sources.json');

export const sourcesInFolder = (folder: string): ByNetwork =>
  new Map(existsSync(fileIn(folder)) ? Object.entries(JSON.parse(readFileSync(fileIn(folder), 'utf8'))) : []);

export const inFolder = (folder: string): Place => ({
  name: `The data directory ${folder}`,
  apart: 'give it another --data-dir',
  read: async () => sourcesInFolder(folder),
  async write(sources) {
    const [file, all] = [fileIn(folder), Object.fromEntries([...sourcesInFolder(folder), ...sources])];
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(`${file}.partial`, JSON.stringify(all), { flush: true, mode: 0o600 });
    renameSync(`${file}.partial`, file);
  },
});

/** @param query of one transaction, whose lock keeps two first starts from both finding a network free */
export const inDatabase = (query: Query): Place => ({
  name: 'The database',
  apart: 'give it another database',
  async read() {
    await query("SELECT pg_advisory_xact_lock(hashtext('linepulse sources'))");
    const rows = await query<{ network: string; sources: Sources }>('SELECT network, sources FROM network_sources');
    return new Map(rows.map(({ network, sources }) => [network, sources]));
  },
  write: (sources) =>
    query(
      `INSERT INTO network_sources SELECT * FROM jsonb_each($1)
       ON CONFLICT (network) DO UPDATE SET sources = excluded.sources`,
      [JSON.stringify(Object.fromEntries(sources))],
    ),
});

export const inRedis = ({ redis, prefix }: Broker): Place => ({
  name: 'The Redis at REDIS_URL',
  apart: 'set another LINEPULSE_PREFIX',
  read: async () =>
    new Map(Object.entries(await redis.hgetall(`${prefix}:sources`)).map(([id, json]) => [id, JSON.parse(json)])),
  write: (sources) =>
    redis.hset(`${prefix}:sources`, new Map([...sources].map(([id, one]) => [id, JSON.stringify(one)]))),
});

/** Throws if a place holds a network's history, and that came from other feeds. */
function refuseOtherCity(place: Place, network: string, stored: Sources | undefined, wanted: Sources): void {
  if (!stored || goesOnFrom(stored, wanted)) return;
  throw new InputError(
    'other-feeds',
    `${place.name} holds the network ${network} from other feeds (at ${stored.hosts.join(', ')}), and two cities must not mix.`,
    `For another city, ${place.apart}, or a network id of its own in a config file. ` +
      'If it is the same city at a new address, start once with --same-city.',
  );
}

/** For a command that writes a data directory's archive into a database, which DATABASE_URL may have named. */
export async function refuseOtherDatabase(query: Query, folder: string, network: string): Promise<void> {
  const [archived, stored] = [sourcesInFolder(folder).get(network), (await inDatabase(query).read()).get(network)];
  if (!archived || !stored || sharesFeed(stored, archived)) return;
  const message = `The database holds the network ${network} from other feeds than the archive in ${folder}.`;
  throw new InputError('other-feeds', message, 'Check DATABASE_URL and --data-dir.');
}

export interface Claim {
  sameCity?: boolean | undefined;
  /** Whether the feeds' ids were made from their addresses, and so give way to those in the history. */
  hasMadeUpIds?: boolean | undefined;
}

/** Notes the networks' feeds in every place, or in none if one of them holds another city. */
export async function claimHistory(places: Place[], networks: NetworkConfig[], claim: Claim): Promise<void> {
  const live = networks.filter((network) => network.origin === 'live' && sourcesOf(network).latest.length > 0);
  if (live.length === 0) return;
  const found: [Place, ByNetwork][] = [];
  for (const place of places) found.push([place, await place.read()]);
  for (const network of live) {
    for (const [place, stored] of claim.sameCity ? [] : found) {
      refuseOtherCity(place, network.id, stored.get(network.id), sourcesOf(network));
    }
    const [first] = found.flatMap(([, stored]) => stored.get(network.id) ?? []);
    if (first && claim.hasMadeUpIds) keepFeedIds(network, first);
  }
  for (const [place, stored] of found) {
    await place.write(new Map(live.map((network) => [network.id, sourcesOf(network, stored.get(network.id))])));
  }
}
