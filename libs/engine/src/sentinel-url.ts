import { unescape as percentDecode } from 'node:querystring';
import { InputError } from '@linepulse/base';
import type { RedisOptions } from 'ioredis';

const SENTINEL_PORT = 26_379;
const ANSWER_TIMEOUT_MS = 2_000;
// `new URL` takes no list of hosts.
const SENTINEL_URL = /^redis(s?)\+sentinel:\/\/(?:([^:@/]*):(.*)@)?([^@/]+)\/([^/?@]+)(?:\/(\d+))?(?:\?([^@]*))?$/i;
const ADDRESS = /^(?:\[([\da-f:]+)\]|([\w.-]+))(?::(\d{1,5}))?$/i;

export const isSentinelUrl = (url: string): boolean => /^rediss?\+sentinel:/i.test(url);

function refuse(): never {
  const advice = 'Write redis+sentinel://:PASSWORD@HOST:PORT,HOST:PORT/MASTER-NAME, with or without the password.';
  throw new InputError('redis-url', 'REDIS_URL is not a valid Sentinel address.', advice);
}

export function sentinelOptions(url: string): RedisOptions {
  const [, secure, user = '', password = '', addresses = '', name = '', db = '0', search] =
    SENTINEL_URL.exec(url) ?? refuse();
  const parameters = new URLSearchParams(search);
  return {
    sentinels: addresses.split(',').map((address) => {
      const [, ipv6, host, port] = ADDRESS.exec(address.trim()) ?? refuse();
      return { host: ipv6 ?? host, port: Number(port ?? SENTINEL_PORT) };
    }),
    name: percentDecode(name),
    db: Number(db),
    username: percentDecode(user),
    password: percentDecode(password),
    sentinelUsername: parameters.get('sentinelUsername') ?? '',
    sentinelPassword: parameters.get('sentinelPassword') ?? percentDecode(password),
    sentinelCommandTimeout: ANSWER_TIMEOUT_MS,
    // A primary that is frozen or cut off closes no connection, so only the sentinels can say that it was replaced.
    failoverDetector: true,
    ...(secure && { tls: {}, sentinelTLS: {}, enableTLSForSentinelMode: true }),
  };
}
