import { range } from '@linepulse/base';
import type { Database } from '@linepulse/store';
import { serveApi } from '@linepulse/tools/testing/api';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { aSighting, aVisit } from '@linepulse/tools/testing/visits';
import { expect, it } from 'vitest';
import { packVisitNews } from '../core/batch.ts';
import { mergeStaleVisitNews, mergeVisitNews, storeVisitNews } from './arriving.ts';

const runtimes = useRuntimes();

function newsOf(stop: number, rows = 1) {
  const sightings = [aSighting('t1', { visits: [aVisit(`s${stop}`, stop, { saidAt: T + stop })] })];
  return { encoded: packVisitNews({ sightings, watches: [] }), rows };
}

const merged = async (db: Database, network = 'city') =>
  (await db.query<{ stop: string }>('SELECT stop FROM stop_visits WHERE network = $1 ORDER BY position', [network]))
    .map(({ stop }) => stop)
    .join(' ');

it('merges all that has arrived before the API answers, once, however many ask', async () => {
  const runtime = await runtimes.open();
  const { db } = runtime;
  await storeVisitNews(db, 'city', [newsOf(1), newsOf(3), newsOf(10)], 0);
  await storeVisitNews(db, 'city', [newsOf(3), newsOf(2)], 0);
  expect(await merged(db)).toBe('');

  const api = await serveApi(runtime);
  for (const visits of await Promise.all(range(3).map(() => api.list('visits')))) {
    expect(visits.map(({ stop }) => stop)).toEqual(['s1', 's2', 's3', 's10']);
  }
  expect(await db.query('SELECT revision FROM observed_days')).toEqual([{ revision: 1 }]);
  expect(await db.query('SELECT FROM arriving_visits')).toEqual([]);
});

it('merges by itself, in parts, when too much is waiting', async () => {
  const { db } = await runtimes.open();
  await storeVisitNews(db, 'city', [newsOf(1, 30_000)], 0);
  await storeVisitNews(db, 'city', [newsOf(2, 30_000), newsOf(3, 30_000)], 0);
  expect(await merged(db)).toBe('');
  await storeVisitNews(db, 'city', [newsOf(4)], 0);
  expect(await merged(db)).toBe('s1 s2 s3');
  expect(await db.query('SELECT revision FROM observed_days')).toEqual([{ revision: 2 }]);
});

it('merges what has waited long, network by network', async () => {
  const { db } = await runtimes.open();
  await storeVisitNews(db, 'city', [newsOf(1)], 1_000);
  await storeVisitNews(db, 'town', [newsOf(1)], 3_000);
  expect([await mergeStaleVisitNews(db, 2_000), await mergeStaleVisitNews(db, 2_000)]).toEqual([true, false]);
  expect([await merged(db), await merged(db, 'town')]).toEqual(['s1', '']);
});

it('answers with what is merged on a connection that may not write', async () => {
  const { db, options } = await runtimes.open();
  await storeVisitNews(db, 'city', [newsOf(1)], 0);
  await mergeVisitNews(db, 'city');
  await storeVisitNews(db, 'city', [newsOf(2)], 0);
  const url = new URL(options.databaseUrl);
  url.searchParams.set('options', '-c default_transaction_read_only=on');
  const api = await serveApi(await runtimes.open({ ...options, databaseUrl: url.href }));
  expect(await api.list('visits')).toMatchObject([{ stop: 's1' }]);
});

it('takes no more while what is waiting cannot be merged', async () => {
  const { db } = await runtimes.open();
  await storeVisitNews(db, 'city', [newsOf(1, 50_000)], 0);
  await db.query('ALTER TABLE observed_trips ADD CHECK (false)');
  await expect(storeVisitNews(db, 'city', [newsOf(2)], 0)).rejects.toThrow('check constraint');
  expect(await db.query('SELECT FROM arriving_visits')).toHaveLength(1);
});
