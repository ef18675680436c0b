import { ADDRCONFIG } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { unescape as percentDecode } from 'node:querystring';
import { pipeline } from 'node:stream/promises';
import { InputError } from '@linepulse/base';
import type { RawBody } from '@linepulse/pipeline';
import { Agent } from 'undici';
import manifest from '../../../../package.json' with { type: 'json' };
import { type OpenResponse, readBody, received, unpacked } from './body.ts';
import { type Credentials, networkError, StatusError } from './errors.ts';
import {
  contentLength,
  firstValue,
  maxAgeSeconds,
  retryAfterSeconds,
  type Validators,
  validatorsOf,
} from './headers.ts';
import { rememberingLookup } from './lookup.ts';

export interface HttpRequest {
  url: string;
  /** Sent to the URL's own origin and to no other. They win over the headers that Linepulse would send. */
  headers?: Record<string, string>;
  /** By default, GTFS-Realtime: protobuf before JSON. */
  accept?: string;
  validators?: Validators | null;
  /** One deadline for everything, from the name lookup to the last byte unpacked. 15 s by default. */
  timeoutSeconds?: number;
  /** Holds for the bytes on the wire and again for the unpacked ones. */
  maxBytes: number;
  /** Gives up with the signal's own reason. */
  signal?: AbortSignal;
}

export type HttpResult<Content> =
  | { modified: false; maxAgeSeconds: number | null }
  | ({ modified: true; maxAgeSeconds: number | null; validators: Validators } & Content);

export const REQUEST_TIMEOUT_SECONDS = 15;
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

function httpUrl(text: string, base?: URL): URL | null {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : null;
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : null;
}

function parseUrl(text: string): URL {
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
function discard({ body }: OpenResponse): void {
  body.on('error', () => {}).destroy();
}

function redirectTarget(response: OpenResponse, from: URL): URL {
  const location = firstValue(response.headers, 'location');
  const target = location === null ? null : httpUrl(location, from);
  if (target) return target;
  throw new InputError('bad-redirect', `${from.host} redirected to no valid HTTP address.`, 'Tell the publisher.');
}

/**
 * Follows redirects to a response that carries the whole content, or says that it has not changed. undici's own
 * interceptor would pass a header such as `x-api-key` on to another origin.
 */
async function open(request: HttpRequest, signal: AbortSignal): Promise<OpenResponse> {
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

async function withDeadline<Result>(request: HttpRequest, work: (signal: AbortSignal) => Promise<Result>) {
  const { timeoutSeconds = REQUEST_TIMEOUT_SECONDS, signal } = request;
  const { host } = parseUrl(request.url);
  signal?.throwIfAborted();
  const controller = new AbortController();
  const cancel = () => controller.abort(signal?.reason);
  const message = `${host} did not finish its answer within ${timeoutSeconds} s.`;
  const advice = 'The server or the connection is too slow. Tell the publisher if this lasts.';
  const expire = () => controller.abort(new InputError('timeout', message, advice));
  // undici notices an abort only once it has connected.
  const aborted = new Promise<never>((_, reject) => {
    controller.signal.addEventListener('abort', () => reject(controller.signal.reason));
  });
  const timer = setTimeout(expire, timeoutSeconds * 1000);
  signal?.addEventListener('abort', cancel);
  try {
    return await Promise.race([aborted, work(controller.signal)]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  }
}

function fetchWith<Content>(request: HttpRequest, read: (response: OpenResponse) => Promise<Content>) {
  return withDeadline(request, async (signal): Promise<HttpResult<Content>> => {
    const response = await open(request, signal);
    const caching = { maxAgeSeconds: maxAgeSeconds(response.headers) };
    try {
      if (response.statusCode === 304) return { modified: false, ...caching };
      return { modified: true, ...caching, validators: validatorsOf(response.headers), ...(await read(response)) };
    } finally {
      discard(response);
    }
  });
}

/** Gives a complete, unpacked body, or throws an `InputError` that names the host and nothing else of the request. */
export function fetchBody(request: HttpRequest): Promise<HttpResult<RawBody>> {
  return fetchWith(request, (response) => readBody(response, request.maxBytes));
}

/** Like `fetchBody`, for what should not be held in memory. A failure leaves nothing at `path`. */
export async function fetchToFile(
  request: HttpRequest,
  path: string,
  onProgress?: (receivedBytes: number, totalBytes: number | null) => void,
): Promise<HttpResult<object>> {
  async function* reported(response: OpenResponse): AsyncGenerator<Buffer> {
    let receivedBytes = 0;
    for await (const chunk of received(response, request.maxBytes)) {
      receivedBytes += chunk.length;
      onProgress?.(receivedBytes, contentLength(response.headers));
      yield chunk;
    }
  }

  let writing: Promise<void> | undefined;
  try {
    return await fetchWith(request, async (response) => {
      const file = createWriteStream(path);
      writing = new Promise((resolve) => file.once('close', resolve));
      await pipeline(unpacked(reported(response), response, request.maxBytes), file);
      return {};
    });
  } catch (error) {
    await writing;
    await rm(path, { force: true });
    throw error;
  }
}
