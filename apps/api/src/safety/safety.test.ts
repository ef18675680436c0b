import { once } from 'node:events';
import type { ServerConfig } from '@linepulse/config';
import { Commit } from '@linepulse/engine';
import { writeSourceStatus } from '@linepulse/pipeline';
import { apiClient, serveApi } from '@linepulse/tools/testing/api';
import { testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import type { InjectOptions } from 'fastify';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { createServer } from '../server.ts';
import { startApi } from '../start.ts';

const runtimes = useRuntimes();
const PAUSE = { method: 'PUT', url: '/admin/queues/api/queues/poll/pause' } as const;
const TRIPS = '/api/v1/networks/city/trips';

function runtimeWith(server: Partial<ServerConfig>) {
  const config = testConfig();
  return runtimes.open({ config: { ...config, server: { ...config.server, ...server } } });
}

/** It does not listen, so it can be given any address. */
async function serverWith(server: Partial<ServerConfig>) {
  const runtime = await runtimeWith(server);
  const { app, token } = await createServer(runtime);
  onTestFinished(() => app.close());
  const status = async (request: InjectOptions) => (await app.inject(request)).statusCode;
  return { runtime, app, token, status, isPaused: () => runtime.broker.queue('poll').isPaused() };
}

it('binds to loopback, and asks for a token there too, as a proxy may stand in front', async () => {
  const api = await serveApi(await runtimes.open());
  expect(new URL(api.url).hostname).toBe('127.0.0.1');
  expect((await api.fetch('/admin/queues')).status).toBe(401);
  expect((await api.fetch(PAUSE.url, PAUSE)).status).toBe(401);
  const page = await api.fetch('/admin/queues', api.asAdmin);
  expect(page.status).toBe(200);
  expect(page.headers.get('content-security-policy')).toContain("default-src 'self'");
  expect(await (await api.fetch('/admin/queues/api/queues', api.asAdmin)).text()).toContain('"name":"diff"');
});

it('gives a browser without the token a form that leads to the queues', async () => {
  const { app, status } = await serverWith({ token: 'a+b;c=token' });
  const page = await app.inject({ url: '/admin/queues', headers: { accept: 'text/html,*/*' } });
  expect([page.statusCode, page.headers['content-type']]).toEqual([401, 'text/html; charset=utf-8']);
  const [, action, field = ''] = /<form action="(.*?)".*?name="(.*?)"/s.exec(page.body) ?? [];
  expect(await status({ url: `${action}?${new URLSearchParams({ [field]: 'a+b;c=token' })}` })).toBe(303);
});

describe('on another address', () => {
  it('the admin pages and every write need the token, and reads do not', async () => {
    const { status, isPaused } = await serverWith({ host: '0.0.0.0', token: 'a+b;c=token' });
    for (const url of ['/admin/queues', '/admin/queues/api/queues', '/%61dmin/queues', '/admin/queues?token=wrong']) {
      expect(await status({ url }), url).toBe(401);
    }
    expect(await status({ method: 'POST', url: TRIPS })).toBe(401);
    expect(await status({ ...PAUSE, headers: { authorization: 'Bearer wrong' } })).toBe(401);
    expect(await isPaused()).toBe(false);

    for (const url of [TRIPS, '/', '/metrics', '/readyz']) expect(await status({ url }), url).toBe(200);
    expect(await status({ url: '/admin/queues?token=a+b;c=token' })).toBe(303);
    expect(await status({ ...PAUSE, headers: { authorization: 'Bearer a+b;c=token' } })).toBe(200);
    expect(await isPaused()).toBe(true);
  });

  it('a token is made if none is set, the same in every replica and in no other installation', async () => {
    const [{ runtime, token }, other] = [await serverWith({ host: '0.0.0.0' }), await serverWith({ host: '::' })];
    const replica = await createServer(await runtimes.open(runtime.options));
    onTestFinished(() => replica.app.close());
    const value = await token.read();
    expect(value).toMatch(/^[\w-]{32}$/);
    expect(await replica.token.read()).toBe(value);
    expect(await other.token.read()).not.toBe(value);

    await runtime.broker.dropKeys();
    const newcomer = await createServer(await runtimes.open(runtime.options));
    onTestFinished(() => newcomer.app.close());
    expect(await newcomer.token.read()).toBe(await token.read());
  });

  it('start-up prints a link that carries the token, which becomes a cookie', async () => {
    const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    onTestFinished(() => stderr.mockRestore());
    const { url, stop } = await startApi(await runtimeWith({}));
    onTestFinished(stop);
    const api = apiClient(url);
    const [link = ''] = /http\S+token=\S+/.exec(stderr.mock.calls.join()) ?? [];
    const { headers } = await fetch(link, { redirect: 'manual' });
    const [cookie = '', ...attributes] = headers.get('set-cookie')?.split('; ') ?? [];

    expect(headers.get('location')).toBe('/admin/queues');
    expect(attributes).toContain('HttpOnly');
    expect((await api.fetch('/admin/queues')).status).toBe(401);
    expect((await api.fetch('/admin/queues', { headers: { cookie: `a=b; ${cookie}` } })).status).toBe(200);
  });
});

describe('a web page cannot drive a local instance', () => {
  it('by pointing its own name at it', async () => {
    const { status } = await serverWith({ allowedHosts: ['transit.example.org', 'api:8080'] });
    const statuses = (...hosts: string[]) =>
      Promise.all(hosts.map((host) => status({ url: TRIPS, headers: { host } })));
    const own = await statuses('localhost:8080', '127.0.0.1', '[::1]:80', 'Transit.example.org:8443', 'api:8080');
    const foreign = await statuses('other.example', '127.0.0.1.other.example', 'other.example@localhost', 'api:81');
    expect(new Set(own)).toEqual(new Set([200]));
    expect(new Set(foreign)).toEqual(new Set([403]));
  });

  it('by writing from another site, even one that may read', async () => {
    const { app, status, isPaused } = await serverWith({ corsOrigins: ['https://maps.example.org'], token: 'ours' });
    const from = (origin: string) => ({ headers: { origin, host: 'localhost:8080', authorization: 'Bearer ours' } });
    for (const origin of ['https://other.example', 'null', 'http://localhost:3000']) {
      expect([await status({ ...PAUSE, ...from(origin) }), await status({ url: TRIPS, ...from(origin) })]).toEqual([
        403, 403,
      ]);
    }
    const listed = from('https://maps.example.org');
    expect(await status({ ...PAUSE, ...listed })).toBe(403);
    expect(await status({ url: '/admin/queues/api/queues', ...listed })).toBe(403);
    expect(await isPaused()).toBe(false);

    const { headers } = await app.inject({ url: TRIPS, ...listed });
    expect(headers['access-control-allow-origin']).toBe('https://maps.example.org');
    expect(await status({ ...PAUSE, ...from('http://localhost:8080') })).toBe(200);
  });

  it('by opening the change stream', async () => {
    const api = await serveApi(await runtimeWith({ corsOrigins: ['https://maps.example.org'] }));
    const open = (headers: Record<string, string>) =>
      new Promise((resolve) => {
        const socket = new WebSocket(`${api.url}/api/v1/networks/city/changes`, { headers });
        socket.on('error', ({ message }) => resolve(message)).on('message', () => resolve('open'));
      });
    expect(await open({ origin: 'https://other.example' })).toContain('403');
    expect(await open({ host: 'other.example', origin: 'http://other.example' })).toContain('403');
    expect(await open({ origin: api.url })).toBe('open');
    expect(await open({ origin: 'https://maps.example.org' })).toBe('open');
    const events = await api.fetch('changes', { headers: { origin: 'https://maps.example.org' } });
    expect(events.headers.get('access-control-allow-origin')).toBe('https://maps.example.org');
  });
});

it('gives no feed key in any answer, even where a publisher has echoed it', async () => {
  const keys = ['url-key-31415926', 'header-key-27182818', 'mqtt-pass-16180339'] as const;
  const network = testNetwork({
    feeds: [
      {
        kind: 'http',
        id: 'trips',
        url: `http://127.0.0.1/?key=${keys[0]}`,
        headers: { 'x-api-key': keys[1] },
        intervalSeconds: null,
      },
      { kind: 'mqtt', id: 'buses', url: 'mqtt://127.0.0.1', topics: ['#'], username: 'someone', password: keys[2] },
    ],
  });
  const runtime = await runtimes.open({ config: testConfig([network]) });
  const { broker } = runtime;
  const echo = `Refused ${keys.join(' and ')}`;
  const commit = new Commit();
  writeSourceStatus(commit, broker.keys('city'), 'trips', {
    failures: 1,
    lastError: { code: 'http-401', message: echo, advice: echo, atMs: 1_000 },
    findings: [{ code: 'odd', message: echo, count: 1, example: echo }],
  });
  await commit.run(broker.redis);
  const worker = broker.work('poll', () => Promise.reject(new Error(echo)));
  onTestFinished(() => worker.close());
  await Promise.all([once(worker, 'failed'), broker.queue('poll').add('city/trips', {})]);
  const api = await serveApi(runtime);

  const paths = ['feeds', 'feeds?format=csv', '/api/v1/networks', '/api/v1/settings', '/metrics', `trips?${keys[0]}=1`];
  const jobs = '/admin/queues/api/queues?activeQueue=poll&status=failed';
  const answers = await Promise.all([jobs, ...paths].map(async (path) => (await api.fetch(path, api.asAdmin)).text()));
  for (const answer of answers.slice(0, 3)) expect(answer).toContain('Refused');
  for (const key of keys) expect(answers.join()).not.toContain(key);
});
