import { createHash } from 'node:crypto';
import { rewriteUrl } from './url-keys.ts';
import { isMqttUrl } from './values.ts';

// An id takes no text from the URL, so it cannot carry a key.
const WORDS: [sign: RegExp, word: string][] = [
  [/alert/i, 'alerts'],
  [/vehicle|position/i, 'vehicles'],
  [/trip|update/i, 'trips'],
];

function wordFor(url: string): string {
  if (isMqttUrl(url)) return 'hfp';
  const afterHost = url.replace(/^\w+:\/\/[^/]*/, '');
  return WORDS.find(([sign]) => sign.test(afterHost))?.[1] ?? 'feed';
}

/**
 * Names each feed for what its URL suggests. Feeds that would share a name are told apart by a digest of their
 * address, so that neither their order nor a new key changes an id, and with it the feed's stored history.
 */
export function feedsById(urls: readonly string[]): Map<string, string> {
  const feeds = [...new Set(urls)].map((url) => {
    const address = rewriteUrl(new URL(url), ({ value, isKey }) => (isKey ? '' : value));
    return { url, address, word: wordFor(address) };
  });
  const byId = new Map<string, string>();
  for (const { url, address, word } of feeds) {
    const isShared = feeds.some((other) => other.word === word && other.address !== address);
    const base = isShared ? `${word}-${createHash('sha256').update(address).digest('hex').slice(0, 4)}` : word;
    let id = base;
    for (let copy = 2; byId.has(id); copy++) id = `${base}-${copy}`;
    byId.set(id, url);
  }
  return byId;
}
