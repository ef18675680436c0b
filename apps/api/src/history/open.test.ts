import { range } from '@linepulse/base';
import { serveApi } from '@linepulse/tools/testing/api';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { leaveWaiting } from '@linepulse/tools/testing/waiting';
import { expect, it } from 'vitest';

const runtimes = useRuntimes();

it('stores the visits that wait before it answers, once, however many ask', async () => {
  const runtime = await runtimes.open();
  for (const minute of [1, 3, 3, 2]) await leaveWaiting(runtime, minute);
  const api = await serveApi(runtime);
  for (const visits of await Promise.all(range(3).map(() => api.list('visits')))) {
    expect(visits.map(({ stop }) => stop)).toEqual(['s1', 's2', 's3']);
  }
  expect(await runtime.db.query('SELECT revision FROM observed_days')).toEqual([{ revision: 1 }]);
  expect(await runtime.db.query('SELECT FROM positions')).toEqual([]);
});

it('stores the positions that wait, unless the question is about the settled past', async () => {
  const runtime = await runtimes.open();
  const api = await serveApi(runtime);
  for (const minute of [1, 30]) await leaveWaiting(runtime, minute);
  expect(await api.list('positions')).toMatchObject(range(2).map(() => ({ occupancy: 'FULL', occupancyPercent: 120 })));

  await leaveWaiting(runtime, 31);
  expect(await api.list('positions?to=2026-01-05T08:05Z')).toHaveLength(1);
  expect(await runtime.db.query('SELECT FROM positions')).toHaveLength(2);
  const playback = await api.fetch('positions/playback?from=2026-01-05T08:30Z&to=2026-01-05T08:35Z');
  expect(await playback.json()).toMatchObject({
    tracks: [{ seconds: [0, 60], occupancy: ['FULL', 'FULL'], occupancyPercent: [120, 120] }],
  });
});

it('answers with what is stored on a connection that may not write, and loses nothing', async () => {
  const runtime = await runtimes.open();
  const api = await serveApi(runtime);
  await leaveWaiting(runtime, 1);
  await api.list('visits');
  await leaveWaiting(runtime, 2);
  const url = new URL(runtime.options.databaseUrl);
  url.searchParams.set('options', '-c default_transaction_read_only=on');
  const readOnly = await serveApi(await runtimes.open({ ...runtime.options, databaseUrl: url.href }));
  expect(await readOnly.list('visits')).toMatchObject([{ stop: 's1' }]);
  expect(await api.list('visits')).toHaveLength(2);
});
