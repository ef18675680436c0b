import { unescape as percentDecode } from 'node:querystring';
import type { Config, Environment, FeedConfig, Source } from './config.ts';
import { isCredentialName, rewriteUrl } from './url-keys.ts';

const PUBLIC_HEADER = /^(accept(-.*)?|content-type|cache-control|pragma|connection|user-agent|.*-version)$/i;
const PUBLIC_VALUE = /^(true|false|json|protobuf|\d{1,3})$/i;

export const isSecretHeader = (name: string, value: string): boolean =>
  !PUBLIC_HEADER.test(name) && (isCredentialName(name) || !PUBLIC_VALUE.test(value));

/** A server may echo the whole value, the token after `Bearer`, one cookie, or what `Basic` encodes. */
function headerSecrets(name: string, value: string): string[] {
  if (!isSecretHeader(name, value)) return [];
  const [, scheme = '', credential = ''] = /^([a-z-]+)\s+(\S+)$/i.exec(value) ?? [];
  const assigned = [...value.matchAll(/=\s*"?([^\s=;,"][^\s;,"]*)/g)].map(([, part = '']) => part);
  const login = /^basic$/i.test(scheme) ? Buffer.from(credential, 'base64').toString() : '';
  return [value, credential, ...assigned, login, ...login.split(/:(.*)/)];
}

export interface Secrets {
  /** Removed wherever they stand. */
  values: string[];
  /** Names of query parameters. A harmless-looking value, as in `format=json`, is removed only inside a URL. */
  parameters: string[];
}

export function secretsOfSources(sources: readonly Source[]): Secrets {
  const secrets: Secrets = { values: [], parameters: [] };
  for (const { location, headers } of sources) {
    secrets.values.push(...Object.entries(headers).flatMap(([name, value]) => headerSecrets(name, value)));
    if (!location.includes('://')) continue;
    if (!URL.canParse(location)) secrets.values.push(location);
    else {
      rewriteUrl(new URL(location), ({ place, name, value, isKey }) => {
        if (isKey) secrets.values.push(value, percentDecode(value), percentDecode(value.replaceAll('+', ' ')));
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

export function secretsOfConfig({ networks, server, secrets }: Config): Secrets {
  const feeds = networks.flatMap((network) => network.feeds);
  const found = secretsOfSources([...feeds.flatMap(sourcesOf), ...networks.flatMap(({ gtfs }) => gtfs ?? [])]);
  const logins = feeds.flatMap((feed) => (feed.kind === 'mqtt' ? [feed.username, feed.password] : []));
  const stated = [...logins, server.token, ...secrets].filter((secret) => secret !== null);
  return { ...found, values: [...found.values, ...stated] };
}

/** The passwords in the URLs of Redis and PostgreSQL, which need not be URLs that `new URL` accepts. */
export function serviceSecrets(env: Environment): string[] {
  const urls = [env.REDIS_URL, env.DATABASE_URL].flatMap((list) => list?.split(/,(?=\s*[\w+]+:\/\/)/) ?? []);
  return urls.flatMap((url) => {
    const [, user, password] = /:\/\/([^:/]*):(.+)@/.exec(url) ?? [];
    const [, parameter] = /[?&]password=([^&]+)/.exec(url) ?? [];
    // Hiding the word of `linepulse:linepulse` everywhere would garble messages, and give the password away.
    const hidden = password && password === user ? `${user}:${password}` : password;
    return [hidden, parameter].flatMap((secret) => (secret ? [secret, percentDecode(secret)] : []));
  });
}
