import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { WindowRow } from '@linepulse/statistics/windows';
import { runLinepulse } from '@linepulse/tools/testing/cli';
import { corpusIsAbsent, corpusPath, expectedRows, parseJsonLines } from '@linepulse/tools/testing/corpus';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { feedBody } from '@linepulse/tools/testing/feeds';
import { scratchFolder } from '@linepulse/tools/testing/runtime';
import { describe, expect, it } from 'vitest';
import { timeInName } from '../recordings/file-time.ts';

function recording(name: string, files: Record<string, Uint8Array | string>): string {
  const folder = join(scratchFolder(), name);
  mkdirSync(folder);
  for (const [file, content] of Object.entries(files)) writeFileSync(join(folder, file), content);
  return folder;
}

const trips = (time: number | undefined, delay: number) =>
  feedBody({ time, trips: [{ tripId: 't1', line: 'r7', delay }] });

it('plays several feeds together in order of snapshot time, whatever the files are called', async () => {
  const updates = recording('updates', {
    'a.pb': trips(T + 40, 30),
    'b.pb.gz': gzipSync(trips(T, 10)),
    'copy of b.pb': trips(T, 10),
    'no-header-2026-01-05_08-00-20.pb': trips(undefined, 20),
    'outage.pb': '<html>Down for repairs</html>',
  });
  const positions = recording('positions', {
    'only.pb': feedBody({ time: T + 30, vehicles: [{ id: 'v9', tripId: 't1', lat: 60, lon: 24 }] }),
  });
  const { code, stdout, stderr } = await runLinepulse(['replay', updates, positions, '--print', 'changes']);
  expect(code).toBe(0);
  expect(stderr).toContain('outage.pb is left out');
  expect(parseJsonLines(stdout)).toMatchObject([
    { feed: 'updates', time: '2026-01-05T08:00:00Z', entity: 'trip', kind: 'added', value: { delay: 10 } },
    { feed: 'updates', time: '2026-01-05T08:00:20Z', kind: 'changed', value: { delay: 20 } },
    { feed: 'positions', time: '2026-01-05T08:00:30Z', key: 'v9', kind: 'added', value: { line: 'r7', delay: 20 } },
    { feed: 'updates', time: '2026-01-05T08:00:40Z', kind: 'changed', value: { delay: 30 } },
  ]);
});

it('prints one visit for a stop that two feeds report, with the reported time that lies between the fixes', async () => {
  const updates = recording('updates', {
    'a.pb': feedBody({ time: T + 30, trips: [{ tripId: 't1', line: 'r7', stops: [{ stop: 's3', time: T + 25 }] }] }),
  });
  const heading = (time: number, stop: string) => feedBody({ time, vehicles: [{ id: 'v9', tripId: 't1', stop }] });
  const positions = recording('positions', { 'a.pb': heading(T, 's3'), 'b.pb': heading(T + 40, 's4') });
  const { stdout } = await runLinepulse(['replay', updates, positions, '--print', 'visits']);
  const name = { tripId: 't1', serviceDate: '20260105', line: 'r7', stop: 's3' };
  expect(parseJsonLines(stdout)).toMatchObject([
    { ...name, plannedDeparture: null, actualDeparture: '2026-01-05T08:00:25Z', source: 'reported' },
  ]);
});

it.each([
  { args: () => [recording('empty', {})], code: 1, says: 'holds no snapshots' },
  { args: () => ['nowhere'], code: 1, says: 'nowhere does not exist' },
  { args: () => ['nowhere', '--shards', '0'], code: 2, says: 'Give a whole number from 1 to 64' },
])('exits with $code and says "$says"', async ({ args, code, says }) => {
  expect(await runLinepulse(['replay', ...args()])).toEqual({
    code,
    stdout: '',
    stderr: expect.stringContaining(says),
  });
});

it.each([
  ['1767600000.pb.gz', true],
  ['trip_update_1767600000000.json', true],
  ['2026-01-05T10:00:00+02:00.pb', true],
  ['20260105T080000Z.pb', true],
  ['GTFS_TU2026-01-05_08_00.pb', false],
  ['20260105080000.pb', false],
])('reads the time in the name %s', (name, certain) => {
  expect(timeInName(name)).toEqual({ ms: T * 1000, certain });
});

describe.skipIf(corpusIsAbsent)('real recordings', () => {
  const auckland = corpusPath('recordings/auckland/trip-updates');
  const timetable = ['--gtfs', corpusPath('recordings/auckland/gtfs-3-routes.zip')];
  const nameOf = ({ start, dimension, id }: WindowRow) => `${start} ${dimension} ${id}`;

  it.each([
    { expected: 'auckland', args: [auckland, '--shards', '1', '--heartbeat', '5'] },
    { expected: 'auckland-timetable', args: [auckland, ...timetable] },
    {
      expected: 'sydney',
      args: [corpusPath('recordings/sydney/trip-updates'), '--shards', '16', '--heartbeat', '3600'],
    },
  ])('give the expected windows for $expected', { timeout: 180_000 }, async ({ expected, args }) => {
    const { stdout } = await runLinepulse(['replay', ...args, '--print', 'windows']);
    const rows = parseJsonLines<WindowRow>(stdout);
    const printed = new Map(rows.map((row) => [nameOf(row), row]));
    const wanted = expectedRows<WindowRow>(`${expected}.windows`);
    const wrong = wanted.filter((row) => {
      const found = printed.get(nameOf(row));
      const exact = ['count', 'p50', 'p90', 'min', 'max'] as const;
      return !found || Math.abs(found.mean - row.mean) > 0.001 || exact.some((field) => found[field] !== row[field]);
    });
    expect({ rows: rows.length, wrong: wrong.slice(0, 5) }).toEqual({ rows: wanted.length, wrong: [] });
  });
});
