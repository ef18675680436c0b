import { unescape as percentDecode } from 'node:querystring';
import type { Config, Environment, FeedConfig, Source } from './config.ts';
import { isCredentialName, rewriteUrl } from './url-keys.ts';
import { isUsualWording } from './usual-words.ts';

const PUBLIC_HEADER = /^(accept(-.*)?|content-type|cache-control|pragma|connection|user-agent|.*-version)$/i;
const PUBLIC_VALUE = /^(true|false|json|protobuf|\d{1,3})$/i;

export const isSecretHeader = (name: string, value: string): boolean =>
  !PUBLIC_HEADER.test(name) && (isCredentialName(name) || !PUBLIC_VALUE.test(value));

/** A server may echo the whole value, the token after `Bearer`, one cookie, or what `Basic` encodes. */
function addHeader({ keys, others }: Secrets, name: string, value: string): void {
  if (!isSecretHeader(name, value)) return;
  const [, scheme = '', credential = ''] = /^([a-z-]+)\s+(\S+)$/i.exec(value) ?? [];
  const assigned = [...value.matchAll(/=\s*"?([^\s=;,"][^\s;,"]*)/g)].map(([, part = '']) => part);
  const login = /^basic$/i.test(scheme) ? Buffer.from(credential, 'base64').toString() : '';
  const [user = '', password = ''] = login.split(/:(.*)/);
  // A user name without a password is itself the key.
  (isCredentialName(name) ? keys : others).push(value, credential, ...assigned, login, password || user);
  others.push(user);
}

export interface Secrets {
  /** What a publisher is given as a key, and may quote anywhere. */
  keys: string[];
  /** User names, other headers, parts of an address that could be a key, and Linepulse's own passwords. */
  others: string[];
  /** Names of query parameters. A harmless-looking value, as in `format=json`, is removed only inside a URL. */
  parameters: string[];
}

const wordsOf = (text: string) => text.toLowerCase().split(/[-_.]/);

export function secretsOfSources(sources: readonly Source[], ids: readonly string[] = []): Secrets {
  const hosts = sources.flatMap(({ location }) => (URL.canParse(location) ? new URL(location).hostname : []));
  // These are shown anyway, so hiding them would only garble the text.
  const shown = new Set([...hosts, ...ids].flatMap(wordsOf));
  const mayBeKey = (part: string) => !wordsOf(part).every((word) => shown.has(word) || isUsualWording(word));
  const secrets: Secrets = { keys: [], others: [], parameters: [] };
  for (const { location, headers } of sources) {
    for (const [name, value] of Object.entries(headers)) addHeader(secrets, name, value);
    if (!location.includes('://')) continue;
    if (!URL.canParse(location)) secrets.keys.push(location);
    else {
      rewriteUrl(new URL(location), ({ place, name, value, isKey }) => {
        const spellings = [value, percentDecode(value), percentDecode(value.replaceAll('+', ' '))];
        if (isKey) (place === 'user' ? secrets.others : secrets.keys).push(...spellings);
        else if (mayBeKey(percentDecode(value))) secrets.others.push(...spellings);
        if (place === 'query' && name) secrets.parameters.push(name);
        return value;
      });
    }
  }
  return secrets;
}

function sourcesOf(feed: FeedConfig): Source[] {
  if (feed.kind === 'recording') return [];
  return [{ location: feed.url, headers: feed.kind === 'http' ? feed.headers : {} }];
}

export function secretsOfConfig({ networks, server, notify, secrets }: Config): Secrets {
  const feeds = networks.flatMap((network) => network.feeds);
  const ids = [...networks, ...feeds].map(({ id }) => id);
  const timetables = networks.flatMap(({ gtfs }) => gtfs ?? []);
  const webhooks = notify.map(({ url }) => ({ location: url, headers: {} }));
  const found = secretsOfSources([...feeds.flatMap(sourcesOf), ...timetables, ...webhooks], ids);
  found.keys.push(...notify.flatMap(({ url, secret }) => [url, secret.replace(/^whsec_/, '')]));
  const logins = feeds.filter((feed) => feed.kind === 'mqtt');
  found.keys.push(...logins.flatMap(({ password }) => password ?? []));
  found.others.push(...logins.flatMap(({ username }) => username ?? []), server.token ?? '', ...secrets);
  return found;
}

/** The passwords in the URLs of Redis and PostgreSQL, which need not be URLs that `new URL` accepts. */
export function serviceSecrets(env: Environment): string[] {
  const urls = [env.REDIS_URL, env.DATABASE_URL].flatMap((list) => list?.split(/,(?=\s*[\w+]+:\/\/)/) ?? []);
  return urls.flatMap((url) => {
    const [, user, password] = /:\/\/([^:/]*):(.+)@/.exec(url) ?? [];
    const parameters = [...url.matchAll(/[?&]\w*password=([^&]+)/gi)].map(([, value]) => value);
    // Hiding the word of `linepulse:linepulse` everywhere would garble messages, and give the password away.
    const hidden = password && password === user ? `${user}:${password}` : password;
    return [hidden, ...parameters].flatMap((secret) => (secret ? [secret, percentDecode(secret)] : []));
  });
}
