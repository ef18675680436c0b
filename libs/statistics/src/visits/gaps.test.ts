import { Commit } from '@linepulse/engine';
import { noteListening } from '@linepulse/pipeline';
import { testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';
import { VISITS } from './statistic.ts';
import { loadFeedRecords, storeWatches } from './store/coverage.ts';

const runtimes = useRuntimes();
const MIDNIGHT = Date.UTC(2026, 0, 6) / 1000;
const POLLED = { kind: 'http', id: 'feed', url: 'http://127.0.0.1/', headers: {}, intervalSeconds: null } as const;
const STREAMED = { kind: 'mqtt', id: 'feed', url: 'mqtt://127.0.0.1', username: null, password: null } as const;
const ACROSS = [
  [-100, -20],
  [20, 100],
];

it.each([
  { feed: { ...STREAMED, topics: ['#'] }, after: 'dropped-messages', watched: ACROSS },
  { feed: POLLED, after: 'disk-full', watched: ACROSS },
  {
    feed: POLLED,
    after: 'timeout',
    watched: [
      [-100, -10],
      [-10, 100],
    ],
  },
])('knows what was watched around a gap for $after, over midnight', async ({ feed, after, watched }) => {
  const config = testConfig([testNetwork({ feeds: [feed], timeZone: 'UTC' })]);
  const runtime = await runtimes.open({ config, clock: () => (MIDNIGHT + 100) * 1000 });
  const { broker, db, clock } = runtime;
  const snapshots = (date: string, since: number, until: number) =>
    storeWatches(
      db,
      'city',
      [{ feed: 'feed', date, stretch: [MIDNIGHT + since, MIDNIGHT + until], lineHashes: [] }],
      clock(),
    );
  const commit = new Commit();
  for (const [since = 0, until = 0] of ACROSS) {
    const times = { sinceMs: (MIDNIGHT + since) * 1000, untilMs: (MIDNIGHT + until) * 1000 };
    noteListening(commit, broker.keys('city'), 'feed', { topic: null, after, ...times });
  }
  await commit.run(broker.redis);
  await snapshots('20260105', -100, -10);
  await VISITS.upkeep?.(runtime);
  await snapshots('20260106', -10, 100);
  const [record] = await loadFeedRecords(db, 'city', '20260105', '20260106');
  expect(record?.stretches.map((stretch) => stretch.map((time) => time - MIDNIGHT))).toEqual(watched);
});
