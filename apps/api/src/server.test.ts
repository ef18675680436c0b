import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serveApi } from '@linepulse/tools/testing/api';
import { scratchFolder, testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it, onTestFinished } from 'vitest';
import { createServer } from './server.ts';
import { startApi } from './start.ts';

const runtimes = useRuntimes();

it('answers a mistake with problem details that name it', async () => {
  const api = await serveApi(await runtimes.open());
  const cases = [
    ['trips?lines=r7', 400, 'Unknown parameter lines; this path takes line,'],
    ['trips?limit=0', 400, 'limit: expected a whole number from 1 to 50000.'],
    ['trips?limit=', 400, 'limit: expected a whole number'],
    ['trips?cursor=abc', 400, 'cursor: pass the "next"'],
    ['trips?format=xml', 400, 'format:'],
    ['vehicles?bbox=1,2,3', 400, 'bbox: expected west,south,east,north'],
    ['vehicles?bbox=1,,3,4', 400, 'bbox: expected'],
    ['windows?from=soon', 400, '"soon" is not a date'],
    ['windows?from=2026-01-06&to=2026-01-05', 400, 'The range ends before it begins'],
    ['windows?step=7m', 400, "step: expected a multiple of the window's length"],
    ['windows?id=a&id=b', 400, 'id: give it once'],
    ['dead-letters?feed=nope', 404, 'no feed "nope"'],
    ['/api/v1/networks/%E0/trips', 400, 'malformed'],
    ['/api/v1/networks/nowhere/trips', 404, 'no network "nowhere"'],
    ['/api/v1/nothing', 404, 'no GET /api/v1/nothing'],
  ] as const;
  for (const [path, status, detail] of cases) {
    const response = await api.fetch(path);
    expect(response.headers.get('content-type'), path).toContain('application/problem+json');
    expect(response.status, path).toBe(status);
    expect(await response.json()).toMatchObject({ status, detail: expect.stringContaining(detail) });
  }
});

it('has empty lists before any data has come', async () => {
  const api = await serveApi(await runtimes.open());
  for (const path of ['lines', 'stops', 'trips', 'vehicles', 'alerts', 'windows', 'dead-letters']) {
    expect(await (await api.fetch(path)).json()).toEqual({ data: [], next: null });
  }
  const network = await (await api.fetch('/api/v1/networks/city')).json();
  expect(network).toMatchObject({ bounds: null, latestTime: null, timeZone: 'UTC', timetable: { state: 'none' } });
});

it('also calls a network `default`, as long as it is the only one', async () => {
  const alone = await serveApi(await runtimes.open());
  expect(await (await alone.fetch('../default')).json()).toMatchObject({ id: 'city' });
  const config = testConfig([testNetwork(), testNetwork({ id: 'harbour' })]);
  const together = await serveApi(await runtimes.open({ config }));
  expect((await together.fetch('../default')).status).toBe(404);
});

it('describes itself in OpenAPI', async () => {
  const api = await serveApi(await runtimes.open());
  const text = await (await api.fetch('/api/v1/openapi.json')).text();
  const { paths, components } = JSON.parse(text);
  const { parameters } = paths['/api/v1/networks/{network}/vehicles'].get;

  expect(
    parameters
      .map(({ name }: { name: string }) => name)
      .sort()
      .join(),
  ).toBe('bbox,cursor,format,limit,line,network');
  expect(parameters.filter(({ required }: { required: boolean }) => required)).toMatchObject([{ name: 'network' }]);
  expect(components.schemas.Vehicle.properties).toHaveProperty('tripKey');
  for (const [, name = ''] of text.matchAll(/#\/components\/schemas\/(\w+)/g))
    expect(components.schemas).toHaveProperty(name);
  expect(Object.keys(paths).filter((path) => path.startsWith('/admin'))).toEqual([]);
});

it('refuses a port that is in use', async () => {
  const { url } = await serveApi(await runtimes.open());
  const config = testConfig();
  config.server.port = Number(new URL(url).port);
  await expect(startApi(await runtimes.open({ config }))).rejects.toMatchObject({ code: 'port-in-use' });
});

it("serves the web app for the app's own URLs, and a plain page until it is built", async () => {
  const config = testConfig();
  config.server.basemap = 'https://tiles.example.org/styles/light?key=1';
  const root = join(scratchFolder(), 'web');
  const { app } = await createServer(await runtimes.open({ config }), { webRoot: root });
  onTestFinished(() => app.close());
  const page = (url: string) => app.inject({ url, headers: { accept: 'text/html' } });
  expect((await page('/')).body).toContain('has not been built');

  mkdirSync(join(root, 'assets'), { recursive: true });
  writeFileSync(join(root, 'index.html'), 'the app');
  writeFileSync(join(root, 'assets/main-1a.js'), 'its script');
  writeFileSync(join(root, '../beside.txt'), 'private');
  for (const url of ['/', '/city/lines/1.2?from=x']) {
    const { statusCode, body, headers } = await page(url);
    expect([statusCode, body]).toEqual([200, 'the app']);
    expect(headers['content-security-policy']).toContain("script-src 'self';");
    expect(headers['content-security-policy']).toContain("connect-src 'self' https://tiles.example.org;");
  }
  expect((await app.inject('/assets/main-1a.js')).headers['cache-control']).toContain('immutable');
  expect((await page('/assets/gone.js')).statusCode).toBe(404);
  expect((await app.inject('/..%2Fbeside.txt')).body).not.toContain('private');
  expect((await app.inject('/api/v1/settings')).json()).toMatchObject({ basemap: config.server.basemap });
});
