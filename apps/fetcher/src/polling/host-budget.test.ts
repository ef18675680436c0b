import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { at, range } from '@linepulse/base';
import type { Config } from '@linepulse/config';
import { Broker } from '@linepulse/pipeline';
import { createLogger } from '@linepulse/telemetry';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { startRedis, type TestRedis } from '@linepulse/tools/testing/services/redis';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { StatusError } from '../http/errors.ts';
import { HostBudget, hostOf } from './host-budget.ts';

let redis: TestRedis;
beforeAll(async () => {
  redis = await startRedis();
});
afterAll(() => redis?.stop());

type History = Parameters<HostBudget['spend']>[0];
const QUICK: History = { lastRequestMs: 50, trouble: null };
const SLOW: History = { lastRequestMs: 4_000, trouble: null };
const after = (code: string): History => ({ lastRequestMs: 50, trouble: { code, failures: 1, retryAtMs: 0 } });

/** Two fetchers' views of one host. Requests alternate between them. */
async function sharedHost(rates: Config['hosts'] = {}) {
  const broker = await Broker.open({ url: redis.url, prefix: randomUUID(), log: createLogger({ level: 'silent' }) });
  const stopping = new AbortController();
  const spent: Promise<unknown>[] = [];
  onTestFinished(async () => {
    stopping.abort();
    await Promise.allSettled(spent);
    await broker.close();
  });
  const fetchers = range(2).map(() => new HostBudget(broker, 'example.org:443', { rates, feedCount: 20 }));
  function spend<Result>(history: History, request: () => Promise<Result>): Promise<Result> {
    const result = at(fetchers, spent.length % 2).spend(history, stopping.signal, request);
    spent.push(result.catch(() => {}));
    return result;
  }
  return {
    spend,
    startTime: (history = QUICK) => spend(history, async () => Date.now()),
    /** A request that ends with the test. */
    hang: () => sleep(600_000, null, { signal: stopping.signal }),
    async refuse(history: History, retryAfterSeconds: number | null) {
      const refusal = new StatusError({ status: 429, host: 'example.org', credentials: 'none', retryAfterSeconds });
      await expect(spend(history, () => Promise.reject(refusal))).rejects.toBe(refusal);
    },
  };
}

it('tells hosts apart by name and port', () => {
  const urls = ['https://ann:pw@Example.org/a?key=1', 'http://example.org/b', 'http://[::1]:8080/'];
  expect(urls.map(hostOf)).toEqual(['example.org:443', 'example.org:80', '[::1]:8080']);
});

it('lets four requests run at a time across fetchers, and serves them all', async () => {
  const host = await sharedHost();
  let [running, most, done] = [0, 0, 0];
  async function request() {
    most = Math.max(most, ++running);
    await expect.poll(() => most, PATIENTLY).toBeGreaterThanOrEqual(4);
    await sleep(30);
    running--;
    done++;
  }
  await Promise.all(range(20).map(() => host.spend(SLOW, request)));
  expect({ most, done }).toEqual({ most: 4, done: 20 });
});

it.each(['example.org', 'example.org:443'])('keeps the rate that is set for %s', async (name) => {
  const host = await sharedHost({ [name]: { requestsPerMinute: 600 } });
  const beganMs = Date.now();
  const starts = await Promise.all([QUICK, SLOW, SLOW, QUICK, QUICK, QUICK].map(host.startTime));
  for (const [index, startMs] of starts.sort().entries()) expect(startMs - beganMs).toBeGreaterThanOrEqual(index * 100);
});

it('serves a fetcher that has waited before one that keeps coming back', async () => {
  const host = await sharedHost({ 'example.org': { requestsPerMinute: 300 } });
  let isServed = false;
  let overtakers = 0;
  await host.startTime();
  const waiting = host.spend(SLOW, async () => {
    isServed = true;
  });
  while (!isServed) await host.spend(QUICK, async () => overtakers++);
  await waiting;
  expect(overtakers).toBeLessThanOrEqual(2);
});

it('serves a sound feed while any number of slow and dead ones hang', async () => {
  const host = await sharedHost();
  let hanging = 0;
  for (const history of range(20).flatMap(() => [SLOW, after('timeout')])) {
    host.spend(history, () => {
      hanging++;
      return host.hang();
    });
  }
  await expect.poll(() => hanging, PATIENTLY).toBe(8);
  expect(await host.spend(QUICK, async () => hanging)).toBe(8);
});

it('serves a sound feed while as many as there are places hang for the first time', async () => {
  const host = await sharedHost();
  for (const _ of range(4)) host.spend(QUICK, host.hang);
  expect(await host.spend(QUICK, async () => 'served')).toBe('served');
});

it("holds every feed for a 429's Retry-After, then spaces them out, and serves them all", async () => {
  const host = await sharedHost();
  const refusedAtMs = Date.now();
  await host.refuse(QUICK, 1);
  const starts = (await Promise.all([QUICK, SLOW, QUICK].map(host.startTime))).sort();
  expect(at(starts, 0) - refusedAtMs).toBeGreaterThanOrEqual(1_000);
  expect(at(starts, 2) - refusedAtMs).toBeGreaterThanOrEqual(1_900);
});

it('does not let a feed that is always refused hold the others', async () => {
  const host = await sharedHost();
  await host.refuse(after('rate-limited'), 300);
  expect(await host.spend(QUICK, async () => 'served')).toBe('served');
});
