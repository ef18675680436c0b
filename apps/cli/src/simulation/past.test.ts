import { readdirSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HOUR, isoTime, MINUTE, toSeconds } from '@linepulse/model';
import { createCity } from '@linepulse/simulator';
import { apiClient } from '@linepulse/tools/testing/api';
import { startLinepulse } from '@linepulse/tools/testing/cli';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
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

it('shows a simulated city, labelled as such, and then imports its past', { timeout: 240_000 }, async () => {
  const cwd = await mkdtemp(join(tmpdir(), 'linepulse-past-'));
  // It must leave a real database alone, so one that is not there does not stop it.
  const env = { LINEPULSE_DEMO_DAYS: '0.01', DATABASE_URL: 'postgres://127.0.0.1:1/real' };
  const up = startLinepulse(['up', '--port', '0', '--data-dir', 'data'], { cwd, env });
  onTestFinished(() => up.stop().then(() => rm(cwd, { recursive: true })));
  const [, url = ''] = await up.prints(/running at (\S+)/);
  const startedAt = toSeconds(Date.now());
  const api = apiClient(url);
  expect(up.output.stdout).toContain('SIMULATED');
  expect(await api.list('/api/v1/networks')).toMatchObject([{ id: 'simulated', origin: 'simulated' }]);
  expect((await up.prints(/history (is ready|could not)/))[1]).toBe('is ready');
  expect(readdirSync(join(cwd, 'data/simulated/history'))).toContain('derived');

  // The live workers go back a minute and a half, and the history a quarter of an hour more.
  const windows = (query: string) => api.list(`/api/v1/networks/simulated/windows?dimension=network&${query}`);
  expect(await windows(`from=${isoTime(startedAt - HOUR)}&to=${isoTime(startedAt - 8 * MINUTE)}`)).not.toEqual([]);
  await expect.poll(() => windows(`from=${isoTime(startedAt)}`), PATIENTLY).not.toEqual([]);
});
