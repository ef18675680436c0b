import { readFile, stat } from 'node:fs/promises';
import { InputError, messageOf } from '@linepulse/base';
import { networkFromOptions, type Source } from '@linepulse/config';
import { fetchBody } from '@linepulse/fetcher';
import { FEED_LIMITS } from '@linepulse/formats/gtfs-realtime';
import { usageError } from '../options.ts';

export interface SourceOptions {
  header?: string[];
  gtfs?: string;
}

const isUrl = (location: string): boolean => location.includes('://');

/** Reads the options as `up` does, so that what works here works there. */
export function sourcesOf(location: string, options: SourceOptions): { feed: Source; gtfs: Source | null } {
  try {
    const feeds = isUrl(location) ? [location] : [];
    const network = networkFromOptions({ feeds, headers: options.header ?? [], gtfs: options.gtfs });
    const [feed] = network.feeds;
    if (!feed) return { feed: { location, headers: {} }, gtfs: network.gtfs };
    if (feed.kind === 'http') return { feed: { location: feed.url, headers: feed.headers }, gtfs: network.gtfs };
  } catch (error) {
    throw error instanceof InputError ? usageError(error.message, error.advice) : error;
  }
  throw usageError('An MQTT feed has no snapshots to inspect.', 'Watch it with: linepulse up --feed URL');
}

/** `modifiedAtMs` is null for what was fetched just now. */
export async function readSource({
  location,
  headers,
}: Source): Promise<{ bytes: Buffer; modifiedAtMs: number | null }> {
  if (!isUrl(location)) return readSavedFile(location);
  const result = await fetchBody({ url: location, headers, maxBytes: FEED_LIMITS.bodyBytes });
  if (!result.modified) throw new InputError('not-modified', 'The server answered 304 Not Modified, and sent no body.');
  return { bytes: result.bytes, modifiedAtMs: null };
}

async function readSavedFile(path: string) {
  const unreadable = (error: NodeJS.ErrnoException): never => {
    if (error.code !== 'ENOENT') throw new InputError('unreadable-file', `${path} cannot be read: ${messageOf(error)}`);
    // What follows a question mark may be the key of a URL typed without its scheme.
    const message = `${path.replace(/\?.*/s, '')} does not exist.`;
    throw new InputError('missing-file', message, 'Give the path of a file, or a URL that starts with https://.');
  };
  const stats = await stat(path).catch(unreadable);
  if (stats.isDirectory()) {
    throw new InputError('not-a-file', `${path} is a folder.`, 'Give one file in it, or play them all with replay.');
  }
  if (stats.size > FEED_LIMITS.bodyBytes)
    throw new InputError('body-too-large', `${path} is larger than a feed may be.`);
  return { bytes: await readFile(path).catch(unreadable), modifiedAtMs: stats.mtimeMs };
}
