import { startAggregator } from '@linepulse/aggregator';
import { startDiffer } from '@linepulse/differ';
import { HOUR } from '@linepulse/model';
import { serveApi } from '@linepulse/tools/testing/api';
import { aSnapshot, aTrip, EIGHT_O_CLOCK } from '@linepulse/tools/testing/entities';
import { sendSnapshot, untilDrained } from '@linepulse/tools/testing/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { expect, it } from 'vitest';
import { spansOf } from '../windows/spans.ts';

const runtimes = useRuntimes();

/** Line r7, two hours ahead of UTC: one sample at 06:00, two at 08:00, and one in the open window of 08:05. */
async function city() {
  const runtime = await runtimes.open();
  await runtime.start(startDiffer, startAggregator);
  const routes = [{ route_id: 'r7', route_short_name: '7', route_type: 3 }];
  const tables = { routes, trips: [{ trip_id: 't', route_id: 'r7' }], calls: { t: 's1 08:00, s2 08:10' } };
  await runtime.timetables.adopt('city', await timetableFrom({ ...tables, timeZone: 'Europe/Helsinki' }));
  async function sample(offset: number, delay: number) {
    await sendSnapshot(runtime, aSnapshot(EIGHT_O_CLOCK + offset, { trips: [aTrip('t', { delay })] }));
    await untilDrained(runtime);
  }
  for (const [offset, delay] of [
    [-2 * HOUR, 1_000],
    [0, -10],
    [20, 30],
    [300, 100],
  ] as const)
    await sample(offset, delay);
  return { api: await serveApi(runtime), sample };
}

it('gives the latest hour of data, or any range in any step, with names and the open window', async () => {
  const { api } = await city();
  const rows = (query: string) => api.list(`windows?dimension=line&${query}`);
  expect(await rows('')).toMatchObject([
    { start: '2026-01-05T08:00:00Z', id: 'r7', name: '7', count: 2, mean: 10, p50: -10, p90: 30, partial: false },
    { start: '2026-01-05T08:05:00Z', count: 1, partial: true },
  ]);
  expect(await api.list('windows?id=s1&step=all')).toMatchObject([{ dimension: 'station', name: 'Stop s1', count: 3 }]);
  expect(await rows('from=2026-01-05&step=1h')).toMatchObject([
    { count: 1 },
    { count: 3, mean: 40, p50: 30, partial: true },
  ]);
  expect(await rows('from=2020-01-01&to=2030-01-01&step=1d')).toMatchObject([
    { start: '2026-01-04T22:00:00Z', count: 4 },
  ]);
  for (const to of ['2026-01-05T08:05:00Z', '2026-01-05T10:05:00+02:00', '2026-01-05 10:05', '20260105T080500Z']) {
    expect(await rows(`to=${to}`), to).toMatchObject([{ start: '2026-01-05T08:00:00Z' }]);
  }
  expect(await rows('from=2026-01-06')).toEqual([]);
});

it('pages on from its cursor when the latest hour has moved', async () => {
  const { api, sample } = await city();
  const { next } = JSON.parse(await (await api.fetch('windows?limit=4')).text());
  await sample(3 * HOUR, 5);
  expect(await api.list(`windows?limit=3&cursor=${next}`)).toMatchObject([
    { start: '2026-01-05T08:05:00Z', dimension: 'line' },
    { start: '2026-01-05T08:05:00Z', dimension: 'station' },
    { start: '2026-01-05T11:00:00Z', dimension: 'network' },
  ]);
});

it('makes a day 23 hours long when the clocks go forward', () => {
  const { startOf, endOf } = spansOf(24 * HOUR, 300, 'Europe/Helsinki');
  const noon = Date.parse('2026-03-29T12:00:00Z') / 1000;
  expect([startOf(noon), endOf(noon)]).toEqual([noon - 14 * HOUR, noon + 9 * HOUR]);
});
