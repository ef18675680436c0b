import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { runLinepulse } from '@linepulse/tools/testing/cli';
import { corpusIsAbsent, corpusPath, parseJsonLines } from '@linepulse/tools/testing/corpus';
import { hfpMessage, hfpText, HFP_START as START } from '@linepulse/tools/testing/hfp';
import { scratchFolder } from '@linepulse/tools/testing/runtime';
import { writeTimetableZip } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';
import { inspectHfp } from '../inspect/hfp.ts';
import { isHfpFile } from './hfp-file.ts';

function saved(name: string, content: string | Uint8Array): string {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

const TEXT = hfpText([
  hfpMessage(START + 10, { fields: { dl: -30 } }),
  { ...hfpMessage(START + 11), body: 'not JSON' },
  hfpMessage(START + 12, { event: 'DOO' }),
  hfpMessage(START + 22, { fields: { dl: -90 } }),
]);

describe('an .hfp file', () => {
  it('is replayed into windows, gzipped and under any name', async () => {
    const { stdout } = await runLinepulse(['replay', saved('dump.gz', gzipSync(TEXT))]);
    const row = { start: '2026-03-10T06:00:00Z', dimension: 'line', id: 'r1', count: 2, mean: 60, min: 30, max: 90 };
    expect(parseJsonLines(stdout)).toContainEqual(expect.objectContaining(row));
  });

  it('is inspected against a timetable', async () => {
    const tables = { timeZone: 'Europe/Helsinki', calls: { t1: 'A 08:00, B 08:05' } };
    const gtfs = await writeTimetableZip(join(scratchFolder(), 'gtfs.zip'), tables);
    const path = saved('morning.hfp', TEXT);
    const { stdout } = await runLinepulse(['inspect', path, '--gtfs', gtfs]);
    expect(stdout).toContain('HFP, 4 messages: 2 used, 1 skipped, 1 broken');
    expect(stdout).toContain('0018/00423: The body is not JSON.');
    expect(parseJsonLines((await runLinepulse(['inspect', path, '--gtfs', gtfs, '--json'])).stdout)).toMatchObject([
      { entity: 'trip', tripId: 't1', serviceDate: '20260310', status: 'running', stop: 'B', delay: 90 },
      { entity: 'vehicle', id: '0018/00423', lat: 60.17, delay: 90, time: '2026-03-10T06:00:22Z' },
    ]);
  });

  it.each([
    ['empty-recording', 'has no times of receipt', TEXT.replace(/^\S+ /gm, '')],
    ['out-of-order', 'goes back in time', hfpText([hfpMessage(START + 600)]) + TEXT],
    ['unreadable-file', 'is cut short', gzipSync(TEXT).subarray(0, 200)],
  ])('is refused with %s when it %s', async (code, _case, content) => {
    const path = saved('bad.HFP', content);
    expect(isHfpFile(path)).toBe(true);
    await expect(inspectHfp(path, [])).rejects.toMatchObject({ code });
  });
});

describe.skipIf(corpusIsAbsent)('real HFP', () => {
  it('gives a window from three seconds of the fleet, and a visit from stop events', async () => {
    const windows = await runLinepulse(['replay', corpusPath('hfp', 'v1-fleet-burst.hfp')]);
    const [network] = parseJsonLines<{ start: string; count: number; p50: number }>(windows.stdout);
    expect(network?.start).toBe('2018-10-09T04:30:00Z');
    expect(network?.count).toBeGreaterThan(1_000);
    expect(network?.p50).toBeGreaterThan(0);

    const visits = await runLinepulse(['replay', corpusPath('hfp', 'stopChange.hfp'), '--print', 'visits']);
    const times = { actualArrival: '2023-10-29T13:24:41Z', actualDeparture: '2023-10-29T13:24:58Z' };
    expect(parseJsonLines(visits.stdout)).toMatchObject([{ line: '4400', stop: '1130110', source: 'event', ...times }]);
  });
});
