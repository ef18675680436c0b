import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { InputError } from '@linepulse/base';
import { type FeedServer, type Reply, startFeedServer } from '@linepulse/tools/testing/feed-server';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { HttpRequest } from './fetch.ts';
import { fetchBody, fetchToFile } from './fetch.ts';

const BODY = Buffer.from('a feed of some length; '.repeat(200));
const GZIPPED = gzipSync(BODY);
const maxBytes = 2 ** 20;
const KEY = { 'X-Api-Key': 'k-123' };

let server: FeedServer;
let elsewhere: FeedServer;
let folder: string;
beforeAll(async () => {
  [server, elsewhere] = await Promise.all([startFeedServer(), startFeedServer()]);
  folder = await mkdtemp(join(tmpdir(), 'linepulse-fetch-'));
});
afterAll(() => Promise.all([server.close(), elsewhere.close(), rm(folder, { recursive: true })]));

const get = (url: string, options: Partial<HttpRequest> = {}) => fetchBody({ url, maxBytes, ...options });
const redirect = (location: string): Reply => ({ status: 302, headers: { location } });
const encoded = (coding: string, body: Buffer): Reply => ({ headers: { 'content-encoding': coding }, body });
const lastHeaders = (from: FeedServer) => from.requests().at(-1)?.headers ?? {};

const ENCODINGS = [
  { form: 'plain', reply: { body: BODY }, gzipped: null },
  { form: 'gzip', reply: encoded('GZIP', GZIPPED), gzipped: GZIPPED },
  { form: 'deflate', reply: encoded('deflate', deflateSync(BODY)), gzipped: null },
  { form: 'deflate without its wrapper', reply: encoded('deflate', deflateRawSync(BODY)), gzipped: null },
  { form: 'brotli', reply: encoded('br', brotliCompressSync(BODY)), gzipped: null },
  { form: 'plain under a label that is no compression', reply: encoded('utf-8', BODY), gzipped: null },
];

const CHUNKED = { 'transfer-encoding': 'chunked' };
const FAILURES: { fault: string; reply: Reply; code: string }[] = [
  { fault: 'half of the promised bytes', reply: { body: BODY, fault: 'cut' }, code: 'cut-short' },
  { fault: 'chunks with no end', reply: { body: BODY, headers: CHUNKED, fault: 'cut' }, code: 'cut-short' },
  { fault: 'gzip cut on its way', reply: { ...encoded('gzip', GZIPPED), fault: 'cut' }, code: 'cut-short' },
  { fault: 'half a gzip file', reply: encoded('gzip', GZIPPED.subarray(0, 30)), code: 'bad-compression' },
  { fault: 'plain bytes labelled gzip', reply: encoded('gzip', BODY), code: 'bad-compression' },
  {
    fault: 'a promise of too much, without waiting for it',
    reply: { headers: { 'content-length': String(maxBytes + 1) }, body: BODY, fault: 'stall' },
    code: 'too-large',
  },
  {
    fault: 'too many chunks, without waiting for the rest',
    reply: { headers: CHUNKED, body: Buffer.alloc(3 * maxBytes), fault: 'stall' },
    code: 'too-large',
  },
  { fault: 'too much once unpacked', reply: encoded('gzip', gzipSync(Buffer.alloc(maxBytes + 1))), code: 'too-large' },
  { fault: '206', reply: { status: 206, body: BODY }, code: 'unexpected-status' },
  { fault: '304 to a request without conditions', reply: { status: 304 }, code: 'unexpected-status' },
  { fault: '401', reply: { status: 401, body: 'bad token k-123' }, code: 'unauthorized' },
  { fault: '403', reply: { status: 403 }, code: 'forbidden' },
  { fault: '404', reply: { status: 404 }, code: 'not-found' },
  { fault: '429', reply: { status: 429 }, code: 'rate-limited' },
  { fault: '503', reply: { status: 503 }, code: 'unavailable' },
  {
    fault: '500 with a page that never ends',
    reply: { status: 500, body: BODY, fault: 'stall' },
    code: 'server-error',
  },
  { fault: 'a circle of redirects', reply: redirect('/feed?token=k-123'), code: 'redirect-loop' },
  { fault: 'a redirect to nowhere', reply: { status: 302 }, code: 'bad-redirect' },
  { fault: 'a redirect out of HTTP', reply: redirect('mailto:k-123'), code: 'bad-redirect' },
];

describe('fetchBody', () => {
  it.each([
    ...ENCODINGS,
    { form: 'gzip with no label', reply: { body: GZIPPED }, gzipped: GZIPPED },
    { form: 'a gzip file compressed again', reply: encoded('gzip', gzipSync(GZIPPED)), gzipped: GZIPPED },
  ])('reads $form', async ({ reply, gzipped }) => {
    expect(await get(server.serve('/feed', reply))).toMatchObject({ modified: true, bytes: BODY, gzipped });
  });

  it.each(FAILURES)('refuses $fault, with advice and without the key', async ({ reply, code }) => {
    const error = await get(`${server.serve('/feed', reply)}?token=k-123`, { headers: KEY }).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error).toMatchObject({ code, advice: expect.any(String) });
    expect(`${error.stack} ${JSON.stringify(error)}`).not.toContain('k-123');
  });

  it('asks for protobuf first and names the product, unless the configuration says otherwise', async () => {
    await get(server.serve('/feed', { body: BODY }));
    expect(lastHeaders(server).accept).toMatch(/^application\/x-protobuf,/);
    expect(lastHeaders(server)['user-agent']).toMatch(/^Linepulse\/\d+\.\d+\.\d+/);
    await get(server.url('/feed'), { headers: { Accept: 'application/json' } });
    expect(lastHeaders(server).accept).toBe('application/json');
  });

  it('finds a host by its name', async () => {
    const url = server.serve('/feed', { body: BODY }).replace('127.0.0.1', 'localhost');
    expect(await get(url)).toMatchObject({ bytes: BODY });
  });

  it('sends the validators back and understands a 304', async () => {
    const validators = { etag: '"a7"', lastModified: 'Wed, 10 Mar 2027 08:00:00 GMT' };
    const headers = { etag: validators.etag, 'last-modified': validators.lastModified, 'cache-control': 'max-age=30' };
    const url = server.serve('/feed', { body: BODY, headers });
    expect(await get(url)).toMatchObject({ validators, maxAgeSeconds: 30 });
    expect(await get(url, { validators })).toEqual({ modified: false, maxAgeSeconds: 30 });
    expect(lastHeaders(server)['if-modified-since']).toBe(validators.lastModified);
  });

  it.each(['silent', 'stall', 'trickle'] as const)('gives up at the deadline on a server that is %s', async (fault) => {
    const url = server.serve('/slow', { body: BODY, fault });
    await expect(get(url, { timeoutSeconds: 0.2 })).rejects.toMatchObject({ code: 'timeout' });
    await expect.poll(() => server.requests('/slow').some((request) => request.isOpen)).toBe(false);
  });

  it('counts redirects against the one deadline', async () => {
    const url = server.serve('/feed', { ...redirect('/feed'), delayMs: 100 });
    await expect(get(url, { timeoutSeconds: 0.35 })).rejects.toMatchObject({ code: 'timeout' });
  });

  it("gives up with the caller's reason when the caller does", async () => {
    const signal = AbortSignal.timeout(20);
    const url = server.serve('/feed', { fault: 'silent' });
    await expect(get(url, { signal })).rejects.toMatchObject({ name: 'TimeoutError' });
  });

  it('names a closed port, HTTPS on a plain port, a bad URL and a bad header', async () => {
    const closed = await startFeedServer();
    await closed.close();
    await expect(get(closed.url('/'))).rejects.toMatchObject({ code: 'connection-refused' });
    await expect(get(server.url('/').replace('http', 'https'))).rejects.toMatchObject({ code: 'tls-failed' });
    await expect(get('feeds/trips.pb')).rejects.toMatchObject({ code: 'bad-url' });
    await expect(get(server.url('/'), { headers: { key: 'a\nb' } })).rejects.toMatchObject({ code: 'bad-header' });
  });
});

describe('credentials', () => {
  const withLogin = (url: string) => url.replace('//', '//ann:p%40ss@');

  it('follow a redirect within the origin', async () => {
    server.serve('/moved', { body: BODY });
    await get(withLogin(server.serve('/feed', redirect(server.url('/moved')))), { headers: KEY });
    expect(lastHeaders(server)).toMatchObject({ 'x-api-key': 'k-123', authorization: `Basic ${btoa('ann:p@ss')}` });
  });

  it('reach no other origin, nor the first one again by way of it', async () => {
    const back = elsewhere.serve('/signed', redirect(server.serve('/back', { body: BODY })));
    expect(await get(withLogin(server.serve('/feed', redirect(back))), { headers: KEY })).toMatchObject({
      bytes: BODY,
    });
    for (const headers of [lastHeaders(elsewhere), lastHeaders(server)]) {
      expect(Object.keys(headers).sort()).toEqual(['accept', 'accept-encoding', 'connection', 'host', 'user-agent']);
    }
  });

  it('are said to have been withheld when a 401 follows', async () => {
    const url = server.serve('/feed', redirect(elsewhere.serve('/locked', { status: 401 })));
    await expect(get(url, { headers: KEY })).rejects.toMatchObject({
      code: 'unauthorized',
      advice: expect.stringContaining('redirected to another origin'),
    });
  });
});

describe('fetchToFile', () => {
  it.each(ENCODINGS)('writes $form', async ({ reply }) => {
    const path = join(folder, 'good');
    const progress: unknown[] = [];
    const result = await fetchToFile({ url: server.serve('/feed', reply), maxBytes }, path, (...step) => {
      progress.push(step);
    });
    expect(result).toMatchObject({ modified: true });
    expect(await readFile(path)).toEqual(BODY);
    expect(progress.at(-1)).toEqual([reply.body?.length, reply.body?.length]);
  });

  it.each<(typeof FAILURES)[number]>([
    ...FAILURES,
    { fault: 'a stalled body', reply: { body: BODY, fault: 'stall' }, code: 'timeout' },
  ])('leaves no file after $fault', async ({ reply, code }) => {
    const path = join(folder, 'bad');
    const request = { url: server.serve('/feed', reply), maxBytes, timeoutSeconds: code === 'timeout' ? 0.2 : 30 };
    await expect(fetchToFile(request, path)).rejects.toMatchObject({ code });
    expect(existsSync(path)).toBe(false);
  });
});
