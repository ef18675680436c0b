import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HOUR, isoTime } from '@linepulse/model';
import { createCity } from '@linepulse/simulator';
import { startLinepulse } from '@linepulse/tools/testing/cli';
import { getAnswer } from '@linepulse/tools/web/up';
import { expect, it, onTestFinished } from 'vitest';
import { pastSeconds, story } from './past.ts';

it('makes two weeks unless told otherwise, and refuses what is no number of days', () => {
  expect([{}, { LINEPULSE_DEMO_DAYS: '0' }].map(pastSeconds)).toEqual([14 * 24 * HOUR, 0]);
  for (const days of ['week', '-1', '400'])
    expect(() => pastSeconds({ LINEPULSE_DEMO_DAYS: days })).toThrow(/DEMO_DAYS/);
});

it('has a line whose afternoons get worse on the given date', () => {
  const city = createCity(story('20260112'));
  const lateShareOn = (date: string) => {
    const from = Date.parse(`${date}T15:00:00Z`) / 1000;
    const visits = [...city.trueVisits(from, from + HOUR)].filter(({ line }) => line === '1023');
    return visits.filter((visit) => (visit.actualDeparture ?? 0) > visit.plannedDeparture + 300).length / visits.length;
  };
  expect(lateShareOn('2026-01-12') - lateShareOn('2026-01-05')).toBeGreaterThan(0.15);
});

it("imports the simulated city's past once it is running", { timeout: 240_000 }, async () => {
  const cwd = await mkdtemp(join(tmpdir(), 'linepulse-past-'));
  const up = startLinepulse(['up', '--port', '0', '--data-dir', 'data'], { cwd, env: { LINEPULSE_DEMO_DAYS: '0.02' } });
  onTestFinished(() => up.stop().then(() => rm(cwd, { recursive: true })));
  const [, url = ''] = await up.prints(/running at (\S+)/);
  expect((await up.prints(/history (is ready|could not)/))[1]).toBe('is ready');

  // The live workers go back three minutes, and the history half an hour.
  const now = Math.floor(Date.now() / 1000);
  const path = `/api/v1/networks/simulated/windows?from=${isoTime(now - HOUR)}&to=${isoTime(now - HOUR / 4)}`;
  expect((await getAnswer<{ data: unknown[] }>(new URL(path, url).href)).data.length).toBeGreaterThan(0);
});
