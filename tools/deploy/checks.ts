import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { at } from '@linepulse/base';
import { alertQueries, dashboardQueries } from './files.ts';
import type { Stack } from './stack.ts';

const PATIENCE_MS = 180_000;

async function eventually<Result>(check: () => Promise<Result>): Promise<Result> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(2000)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

async function get(url: string): Promise<string> {
  const response = await fetch(url);
  const text = await response.text();
  assert(response.ok, `${url} gave ${response.status}: ${text}`);
  return text;
}

const dataAt = async (url: string) => JSON.parse(await get(url)).data;
const apiOf = (stack: Stack, replica = 0) => `http://${stack.addressOf('api', replica)}:8080`;

async function city(stack: Stack): Promise<string> {
  for (const api of [apiOf(stack, 0), apiOf(stack, 1)]) {
    assert.match(await get(`${api}/api/v1/networks`), /"origin":"simulated"/);
    assert.match(await get(`${api}/`), /<script/);
    assert.equal((await fetch(`${api}/admin/queues`)).status, 401);
    for (const list of ['lines', 'vehicles', 'windows']) {
      await eventually(async () => assert.notDeepEqual(await dataAt(`${api}/api/v1/networks/simulated/${list}`), []));
    }
  }
  return 'both API replicas serve the app and the simulated city, and guard Bull Board';
}

async function queries(stack: Stack): Promise<string> {
  const ask = async (query: string): Promise<unknown[]> =>
    (await dataAt(`http://${stack.addressOf('prometheus')}:9090/api/v1/query?${new URLSearchParams({ query })}`))
      .result;
  await eventually(async () => assert.equal((await ask('up == 1')).length, 2));
  for (const query of dashboardQueries())
    await eventually(async () => assert.notDeepEqual(await ask(query), [], query));
  for (const query of alertQueries()) await eventually(async () => assert.deepEqual(await ask(query), [], query));
  return `${dashboardQueries().length} dashboard queries have data, and no alert's condition holds`;
}

interface Trace {
  spans: { operationName: string; references: unknown[] }[];
  processes: Record<string, { serviceName: string }>;
}

async function trace(stack: Stack): Promise<string> {
  return eventually(async () => {
    const feeds = await dataAt(`${apiOf(stack)}/api/v1/networks/simulated/feeds`);
    const { traceId } = feeds.find(({ id }: { id: string }) => id === 'trips');
    // Spans leave in batches, every five seconds.
    await sleep(10_000);
    const traces: Trace[] = await dataAt(`http://${stack.addressOf('jaeger')}:16686/api/traces/${traceId}`);
    const { spans, processes } = at(traces, 0);
    const roots = spans.filter(({ references }) => references.length === 0).map(({ operationName }) => operationName);
    assert.deepEqual(roots, ['poll']);
    const services = new Set(Object.values(processes).map(({ serviceName }) => serviceName));
    for (const role of ['fetcher', 'differ', 'aggregator']) assert(services.has(`linepulse-${role}`), role);
    return `Jaeger shows one poll as ${spans.length} spans: ${[...new Set(spans.map((span) => span.operationName))]}`;
  });
}

async function commands(stack: Stack): Promise<string> {
  assert.match(await stack.linepulse('doctor'), /Nothing needs fixing/);
  await eventually(async () => assert.match(await stack.linepulse('replay'), /"dimension":"line"/));
  await stack.linepulse('replay', '--write');
  await eventually(async () => assert.match(await stack.linepulse('export', 'visits'), /,Scheduled/));
  await stack.linepulse('report');
  await stack.linepulse('dead-letters');
  return 'doctor, replay, export, report and dead-letters work';
}

async function drain({ roles }: Stack): Promise<string> {
  await Promise.all(roles.map((role) => role.stop()));
  for (const { ended } of roles) assert.match((await ended).message, /^\w+ ended \(0\)/);
  return `all ${roles.length} role processes end cleanly on SIGTERM`;
}

/** Each says what it found, or throws. */
export const CHECKS = [city, queries, trace, commands, drain];
