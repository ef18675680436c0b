import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Archive, archiveWaiting, askForRebuild, createUpkeep } from '@linepulse/archiver';
import { range } from '@linepulse/base';
import { Commit } from '@linepulse/engine';
import { dayFiles, History } from '@linepulse/history';
import { DAY, HOUR } from '@linepulse/model';
import { archiveIn, prepareForArchive } from '@linepulse/pipeline';
import { createCity } from '@linepulse/simulator';
import { LOCAL_FILES, openBucket } from '@linepulse/store';
import { importTimetable } from '@linepulse/timetable';
import { runLinepulse } from '@linepulse/tools/testing/cli';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { scratchFolder, testConfig, useRuntimes } from '@linepulse/tools/testing/runtime';
import { S3_ENV, startS3, type TestS3 } from '@linepulse/tools/testing/services/s3';
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { Lifetime } from './lifetime.ts';
import { startRebuilding } from './replay/rebuild.ts';

const runtimes = useRuntimes();
let s3: TestS3;

function useTestKeys(): void {
  for (const [name, value] of Object.entries(S3_ENV)) vi.stubEnv(name, value);
}

beforeAll(async () => {
  useTestKeys();
  s3 = await startS3();
});
beforeEach(useTestKeys);
afterAll(async () => {
  vi.unstubAllEnvs();
  await s3?.stop();
});

it.each(['folder', 'bucket'])('keeps files in a %s', async (kind) => {
  const bucket = await openBucket({ url: `${s3.url}/plain/`, endpoint: s3.endpoint });
  onTestFinished(bucket.close);
  const [files, root] = kind === 'bucket' ? [bucket, 'root/'] : [LOCAL_FILES, `${scratchFolder()}/`];
  const [one, other] = [`${root}a=1/x%2Fy`, `${root}b`];
  await files.put(one, [Buffer.from('in '), Buffer.from('parts')]);
  await files.put(other, Buffer.from('whole'));
  expect(String(await files.get(one))).toBe('in parts');
  expect(await files.list(root)).toEqual([`${root}a=1/`, other]);
  expect([await files.touch(one, T * 1000), await files.touchedAtMs(one)]).toEqual([true, T * 1000]);
  expect(String(await files.get(one))).toBe('in parts');
  await files.delete(`${root}a=1/`);
  expect([await files.get(one), await files.touch(one, 0), await files.list(`${root}a=1/`)]).toEqual([null, false, []]);
  expect(String(await files.get(other))).toBe('whole');
});

it('says so when the bucket refuses', async () => {
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'another-key');
  const bucket = await openBucket(s3);
  onTestFinished(bucket.close);
  await expect(bucket.get('ready')).rejects.toMatchObject({ code: 'storage-unavailable' });
});

it('archives, replays, rebuilds, shares Parquet files and expires, with no shared folder', async () => {
  let nowMs = Date.now();
  const storage = { url: `${s3.url}/linepulse`, endpoint: s3.endpoint };
  const runtime = await runtimes.open({ clock: () => nowMs, config: { ...testConfig(), storage } });
  const [city, folder] = [createCity({ lines: 2, vehicles: 4 }), scratchFolder()];
  writeFileSync(join(folder, 'gtfs.zip'), city.timetableZip(2026));
  const timetable = await importTimetable(join(folder, 'gtfs.zip'));
  await runtime.timetables.adopt('city', timetable);
  for (const time of range(4).map((index) => T + 100 * index)) {
    const commit = new Commit();
    const record = { feed: 'trips', format: 'gtfs-realtime', time, receivedAtMs: time * 1000 };
    const body = prepareForArchive(runtime, { bytes: Buffer.from(city.tripUpdates(time)), gzipped: null });
    await archiveIn(commit, runtime, 'city', { ...record, timetableIds: [timetable.id] }, body);
    await commit.run(runtime.broker.redis);
    await archiveWaiting(runtime, 'city');
  }
  const archive = Archive.in(runtime, 'city');
  expect(await archive.segmentFiles()).toHaveLength(4);
  expect(existsSync(join(runtime.dataDir, 'archive'))).toBe(false);

  const networks = { city: { feeds: { trips: { url: `${s3.endpoint}/never-asked` } } } };
  writeFileSync(join(folder, 'city.yaml'), JSON.stringify({ networks, storage }));
  const replayed = await runLinepulse(['replay', '--config', 'city.yaml'], { cwd: folder, env: S3_ENV });
  expect(replayed.stdout, replayed.stderr).toContain('2026-01-05T08:05:00Z');

  await askForRebuild(archive, { cause: 'restore', fromMs: 0, notBeforeMs: 0 });
  await Lifetime.run(async (lifetime) => {
    await lifetime.keep(startRebuilding(lifetime, runtime, runtime.options));
    await runtime.broker.nudge('rebuild', [{ network: 'city' }]);
    await expect.poll(() => archive.readNote('rebuild'), PATIENTLY).toBeNull();
  });
  expect(await runtime.db.query('SELECT FROM stop_visits')).not.toEqual([]);

  const history = await History.open(runtime, { id: 'city' });
  await dayFiles(history, await history.days({ fromDate: '20260105', toDate: '20260105' }));
  const [network = ''] = await archive.files.list('visits/');
  const [day = ''] = await archive.files.list(network);
  expect(await archive.files.list(day)).toHaveLength(1);
  expect(await runtime.db.query('SELECT FROM file_pieces')).toEqual([]);

  const upkeep = createUpkeep(runtime);
  nowMs += HOUR * 1000;
  await upkeep();
  expect(await archive.segmentFiles()).toHaveLength(4);
  nowMs += 500 * DAY * 1000;
  await upkeep();
  expect([await archive.segmentFiles(), await archive.files.list(archive.timetablesFolder)]).toEqual([[], []]);
  expect(await archive.files.list(day)).toEqual([]);
});
