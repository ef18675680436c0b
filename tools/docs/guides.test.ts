import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { testDatabase } from '../testing/databases.ts';
import { freePort } from '../testing/services/ports.ts';
import { startRedis, type TestRedis } from '../testing/services/redis.ts';
import { pagesIn } from './pages.ts';
import { Reader } from './reader.ts';

const GUIDES = {
  city: 'docs/guides/your-city.md',
  departures: 'docs/guides/departure-board.md',
  agencies: 'docs/guides/many-agencies.md',
  report: 'docs/guides/board-report.md',
};

it('leaves out no guide', () => {
  expect(pagesIn('docs/guides').sort()).toEqual(Object.values(GUIDES).sort());
});

it('goes from an archive to a page for a board', async () => {
  const reader = new Reader();
  await reader.follow(GUIDES.report);
  expect(readFileSync(join(reader.folder, 'february.html'), 'utf8')).toMatch(/<html.*On time/s);
});

describe('with a live feed', () => {
  let redis: TestRedis;
  beforeAll(async () => {
    redis = await startRedis();
  });
  afterAll(() => redis?.stop());

  it('goes from one city to a departure board, and on to many agencies', async () => {
    const [apiPort, feedPort] = [await freePort(), await freePort()];
    const swaps = {
      ':8080': `:${apiPort}`,
      ':8090': `:${feedPort}`,
      'port 8090': `port ${feedPort}`,
      'redis://127.0.0.1:6379': redis.url,
      'postgres://linepulse@127.0.0.1/linepulse': await testDatabase('empty'),
    };
    const reader = new Reader(swaps, { LINEPULSE_PORT: String(apiPort) });
    await reader.follow(GUIDES.city);
    await reader.follow(GUIDES.departures);
    await reader.stop('up');
    await reader.follow(GUIDES.agencies);
  });
});
