import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import type { HttpFeed, MqttFeed, Source } from './config.ts';
import { DEFAULT_TOPIC, type WrittenFeed } from './schema.ts';
import { isHttpUrl } from './values.ts';

type Address = Pick<WrittenFeed, 'url' | 'headers' | 'username' | 'password'>;

export const resolvePath = (folder: string, path: string): string => resolve(folder, path.replace(/^~(?=\/)/, homedir));

/** Credentials leave the URL, so that every client sends them the same way and no redirect carries them. */
function splitCredentials(address: Address) {
  const url = new URL(address.url);
  const username = address.username ?? (percentDecode(url.username) || null);
  const password = address.password ?? (percentDecode(url.password) || null);
  url.username = '';
  url.password = '';
  return { url: url.href, username, password };
}

function httpRequest(address: Address): Pick<HttpFeed, 'url' | 'headers'> {
  const { url, username, password } = splitCredentials(address);
  const headers = Object.entries(address.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
  if (username !== null || password !== null) {
    headers.unshift(['authorization', `Basic ${Buffer.from([username, password].join(':')).toString('base64')}`]);
  }
  return { url, headers: Object.fromEntries(headers) };
}

export function resolveFeed(id: string, feed: WrittenFeed): HttpFeed | MqttFeed {
  if (isHttpUrl(feed.url)) return { kind: 'http', id, ...httpRequest(feed), intervalSeconds: feed.interval ?? null };
  return { kind: 'mqtt', id, ...splitCredentials(feed), topics: [...new Set(feed.topics ?? [DEFAULT_TOPIC])] };
}

export function resolveTimetable(folder: string, gtfs: string | Address): Source {
  const address = typeof gtfs === 'string' ? { url: gtfs } : gtfs;
  if (!isHttpUrl(address.url)) return { location: resolvePath(folder, address.url), headers: {} };
  const { url, headers } = httpRequest(address);
  return { location: url, headers };
}
