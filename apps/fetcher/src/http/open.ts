import { ADDRCONFIG } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { unescape as percentDecode } from 'node:querystring';
import { InputError } from '@linepulse/base';
import { Agent, type Dispatcher } from 'undici';
import manifest from '../../../../package.json' with { type: 'json' };
import { firstValue, retryAfterSeconds } from './headers.ts';
import { rememberingLookup } from './lookup.ts';
import { networkError } from './network-error.ts';
import { type Credentials, StatusError } from './status-error.ts';
import type { HttpRequest } from './types.ts';

const ACCEPT_FEED = 'application/x-protobuf, application/octet-stream;q=0.9, application/json;q=0.5, */*;q=0.1';
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MAX_REDIRECTS = 10;

const agent = new Agent({
  // The request's own deadline stands in for these two.
  headersTimeout: 0,
  bodyTimeout: 0,
  connect: {
    timeout: 15_000,
    rejectUnauthorized: true,
    lookup: rememberingLookup((hostname) => lookup(hostname, { all: true, hints: ADDRCONFIG })),
    // Node gives each address of a host 250 ms, which is less than a round trip to another continent.
    autoSelectFamilyAttemptTimeout: 2_000,
  },
});

export type OpenResponse = Dispatcher.ResponseData & { host: string };

function httpUrl(text: string, base?: URL): URL | null {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : null;
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : null;
}

export function parseUrl(text: string): URL {
  const url = httpUrl(text);
  if (!url) throw new InputError('bad-url', 'The URL is not valid.', 'Give it in full, from http:// or https:// on.');
  return url;
}

function publicHeaders({ accept = ACCEPT_FEED, validators }: HttpRequest): Record<string, string> {
  return {
    accept,
    'accept-encoding': 'gzip, deflate, br',
    'user-agent': `Linepulse/${manifest.version}`,
    ...(validators?.etag && { 'if-none-match': validators.etag }),
    ...(validators?.lastModified && { 'if-modified-since': validators.lastModified }),
  };
}

function privateHeaders({ username, password }: URL, configured: Record<string, string> = {}): Record<string, string> {
  const login = Buffer.from(percentDecode(`${username}:${password}`)).toString('base64');
  return {
    ...((username || password) && { authorization: `Basic ${login}` }),
    ...Object.fromEntries(Object.entries(configured).map(([name, value]) => [name.toLowerCase(), value])),
  };
}

async function get(url: URL, headers: Record<string, string>, signal: AbortSignal): Promise<OpenResponse> {
  const { origin, host, pathname, search } = url;
  try {
    return { ...(await agent.request({ method: 'GET', origin, path: pathname + search, headers, signal })), host };
  } catch (error) {
    throw networkError(error, host);
  }
}

/** Does not wait for the rest of the body, which may never come. */
export function discard({ body }: OpenResponse): void {
  body.on('error', () => {}).destroy();
}

function redirectTarget(response: OpenResponse, from: URL): URL {
  const location = firstValue(response.headers, 'location');
  const target = location === null ? null : httpUrl(location, from);
  if (target) return target;
  throw new InputError('bad-redirect', `${from.host} redirected to no valid HTTP address.`, 'Tell the publisher.');
}

/** Follows redirects to a response that carries the whole content, or says that it has not changed. */
export async function open(request: HttpRequest, signal: AbortSignal): Promise<OpenResponse> {
  const start = parseUrl(request.url);
  const secrets = privateHeaders(start, request.headers);
  const isConditional = Boolean(request.validators?.etag || request.validators?.lastModified);
  let credentials: Credentials = Object.keys(secrets).length > 0 ? 'sent' : 'none';
  let url = start;

  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    // Withheld for good: another origin must not get to choose where on the first one the key is used.
    if (credentials === 'sent' && url.origin !== start.origin) credentials = 'withheld';
    const response = await get(url, { ...publicHeaders(request), ...(credentials === 'sent' && secrets) }, signal);
    const { statusCode: status, headers, host } = response;
    if (status === 200 || status === 203 || (status === 304 && isConditional)) return response;
    discard(response);
    if (!REDIRECTS.has(status)) {
      throw new StatusError({ status, host, credentials, retryAfterSeconds: retryAfterSeconds(headers, Date.now()) });
    }
    url = redirectTarget(response, url);
  }
  throw new InputError(
    'redirect-loop',
    `${start.host} redirects in a circle, or more than ${MAX_REDIRECTS} times.`,
    'The URL may lead to a login page. Ask the publisher for the direct one.',
  );
}
