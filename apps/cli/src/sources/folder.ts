import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { at } from '@linepulse/base';
import type { NetworkConfig } from '@linepulse/config';
import { releasedFolderOf } from '@linepulse/upgrades';
import { usageError } from '../options.ts';
import { sourcesInFolder } from './places.ts';
import { goesOnFrom, sharesFeed, sourcesOf } from './sources.ts';

/**
 * The folder in the default data directory for `--feed`: the one with these feeds' history, else one that an earlier
 * release named after any of them and that nobody has opened since, else a new one.
 */
export function folderOfFeeds(dataDir: string, network: NetworkConfig, urls: string[], sameCity = false): string {
  const wanted = sourcesOf(network);
  const names = existsSync(dataDir) ? readdirSync(dataDir).sort() : [];
  const histories = names.flatMap((name) => {
    const stored = name.startsWith('preset-') ? undefined : sourcesInFolder(join(dataDir, name)).get(network.id);
    return stored ? { name, stored } : [];
  });
  const own =
    histories.find(({ stored }) => stored.latest.join() === wanted.latest.join()) ??
    histories.find(({ stored }) => goesOnFrom(stored, wanted)) ??
    histories.find(({ stored }) => sharesFeed(stored, wanted));
  if (own) return own.name;

  const isUnclaimed = (name: string) => names.includes(name) && !histories.some((history) => history.name === name);
  const released = urls.map(releasedFolderOf).find(isUnclaimed);
  if (released) return released;
  if (sameCity && histories.length === 1) return at(histories, 0).name;
  if (sameCity) {
    const folders = histories.map(({ name }) => join(dataDir, name)).join(', ');
    throw usageError('--same-city cannot tell which history is meant.', `Name its folder with --data-dir. ${folders}`);
  }
  const host = at(wanted.hosts, 0).replace(/:\d+$/, '');
  return `${host.replace(/[^\w.-]/g, '-')}-${at(wanted.latest, 0).slice(0, 8)}`;
}
