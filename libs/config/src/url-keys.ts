import { unescape as percentDecode } from 'node:querystring';

export const MASK = '***';

const CREDENTIAL_NAME = /key|token|secret|pass|pwd|auth|sig|cred|cookie|session|login|user|client|app.?id|^code$/i;
const KEY_FOLLOWS = /^(api|access|auth)?[-_]?(keys?|tokens?|secret)$/i;

const DATA_SET_NAME = /agency|operator|provider|tenant|city|region|network|dataset|resource|feed/i;
/** They say how to answer, or who asks. */
const STANDARD_HEADER = /^(accept|cache-control$|content-|from$|origin$|pragma$|referer$)/i;

export const isCredentialName = (name: string): boolean => CREDENTIAL_NAME.test(name);

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** Tells `9f2c41d07be3` from `gtfs-rt-v2` and `TripUpdates.pb`: in a key, digits and capitals fall anywhere. */
function looksLikeKey(text: string): boolean {
  if (text.length < 8) return false;
  return (
    count(text, /[a-z](?=\d)|\d(?=[a-z])/gi) >= 3 ||
    count(text, /[a-z][A-Z](?![a-z]{2})/g) >= 3 ||
    /\d{9}|[a-z]{24}|[A-Z]{16}|[\da-f]{12}|[\da-f]{8}-[\da-f]{4}-/.test(text) ||
    /(?=[a-z]{0,15}\d)[a-z\d]{20}|secret|(key|token)[-_=:\d]/i.test(text)
  );
}

/** A short word or number, or a few of them: `json`, `1`, `trip_updates`. */
const looksOrdinary = (value: string): boolean =>
  /^(v?\d{1,4}([.,]\d{1,4})*|[a-z]{1,20}([-_,./ ][a-z]{1,20}){0,3})$/i.test(value) && !looksLikeKey(value);

/** One part of a URL, as it is written there. */
export interface UrlPart {
  place: 'user' | 'password' | 'path' | 'query';
  /** The name of a query parameter; otherwise the place. */
  name: string;
  value: string;
  isKey: boolean;
}

/** Writes a URL again, with each part that could be a key passed through `rewrite`. */
export function rewriteUrl(url: URL, rewrite: (part: UrlPart) => string): string {
  const part = (place: UrlPart['place'], value: string, isKey: boolean, name: string = place) =>
    value && rewrite({ place, name, value, isKey });

  const user = part('user', url.username, true);
  const password = part('password', url.password, true);
  const userInfo = password ? `${user}:${password}@` : user && `${user}@`;

  const path = url.pathname.split('/').map((segment, index, segments) => {
    const [stem = '', extension = ''] = segment.split(/(?=\.[a-z]{2,5}$)/);
    const isKey = KEY_FOLLOWS.test(segments[index - 1] ?? '') || looksLikeKey(percentDecode(stem));
    return part('path', stem, isKey) + extension;
  });

  const query = url.search.replace(/(?<=[?&])(?:([^&=]*)=(?![=&]|$))?([^&]*)/g, (_, name = '', value: string) => {
    const isEmptyParameter = /^[a-z_-]+=$/i.test(value);
    const isKey = isCredentialName(name) || !looksOrdinary(percentDecode(value));
    return isEmptyParameter ? value : (name && `${name}=`) + part('query', value, isKey, name);
  });

  return `${url.protocol}//${userInfo}${url.host}${path.join('/')}${query}`;
}

/** A URL for people to read. Any part behind the host may be a key, so none is shown. A path is returned as it is. */
export function displayAddress(location: string): string {
  if (!location.includes('://')) return location;
  if (!URL.canParse(location)) return MASK;
  const { protocol, host, pathname, search } = new URL(location);
  return `${protocol}//${host}${pathname.length > 1 || search ? `/${MASK}` : ''}`;
}

/**
 * What tells one feed from another, and stays when its key changes. It may still hold a key that passes for something
 * else, so it is for a digest alone. A path's last part names the feed, however much a data set's id looks like a key.
 * So does a parameter or a header with a name like `agency`.
 */
export function addressWithoutKeys(address: string, headers: Record<string, string> = {}): string {
  const { host, pathname, searchParams } = new URL(address);
  const path = pathname.split('/').filter(Boolean);
  const isKey = (segment: string, index: number) =>
    KEY_FOLLOWS.test(path[index - 1] ?? '') || (index < path.length - 1 && looksLikeKey(percentDecode(segment)));
  const query = [...searchParams, ...Object.entries(headers).filter(([name]) => !STANDARD_HEADER.test(name))].filter(
    ([name, value]) => !isCredentialName(name) && ((value && DATA_SET_NAME.test(name)) || !looksLikeKey(value || name)),
  );
  return JSON.stringify([host, path.filter((segment, index) => !isKey(segment, index)), query.sort()]);
}
