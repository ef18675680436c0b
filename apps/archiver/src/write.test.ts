import { readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { at } from '@linepulse/base';
import { Commit } from '@linepulse/engine';
import {
  archiveIn,
  MAX_ARCHIVE_BACKLOG_BYTES,
  prepareForArchive,
  type RawBody,
  type Runtime,
  readArchiveStatus,
} from '@linepulse/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { unzipSync, zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { Archive } from './files/archive.ts';
import { archiveWaiting } from './index.ts';

const runtimes = useRuntimes();
const open = () => runtimes.open({ databaseUrl: 'postgres://unused' });

async function accept(
  runtime: Runtime,
  time: number,
  body: RawBody = { bytes: Buffer.from(`poll ${time}`), gzipped: null },
) {
  const commit = new Commit().add('INCR', runtime.broker.keys('city').named('accepted'));
  await archiveIn(
    commit,
    runtime,
    'city',
    { feed: 'trips', format: 'gtfs-realtime', time, receivedAtMs: time * 1000 + 250, timetableIds: [] },
    prepareForArchive(runtime, body),
  );
  return commit.run(runtime.broker.redis);
}

async function archived({ dataDir }: Runtime) {
  const archive = Archive.of(dataDir, 'city');
  const segments = await Promise.all((await archive.segmentFiles()).map(archive.readSegment));
  return segments.flatMap(({ entries }) =>
    entries.map(({ receivedAtMs, gzipped }) => [receivedAtMs, String(gunzipSync(gzipped))]),
  );
}

it('stops on a full disk while bodies go on being accepted, and takes up again with none lost', async () => {
  const runtime = await open();
  await accept(runtime, 1);
  await expect(archiveWaiting(runtime, 'city', Number.MAX_SAFE_INTEGER)).rejects.toThrow('the disk is nearly full');
  expect((await readArchiveStatus(runtime.broker, 'city')).stoppedBecause).toContain('the disk is nearly full');
  expect(await accept(runtime, 2)).not.toBeNull();

  await archiveWaiting(runtime, 'city');
  expect(await archived(runtime)).toEqual([
    [1_250, 'poll 1'],
    [2_250, 'poll 2'],
  ]);
  expect(await readArchiveStatus(runtime.broker, 'city')).toEqual({
    waitingBytes: 0,
    dropped: 0,
    segments: 1,
    stoppedBecause: null,
  });
});

it('keeps large bodies whole, in segments of bounded size, and leaves none of them in Redis', async () => {
  const runtime = await open();
  const bodies = ['a', 'b', 'c'].map((letter) => letter.repeat(9 * 2 ** 20));
  for (const [time, body] of bodies.entries()) {
    await accept(runtime, time, { bytes: Buffer.alloc(0), gzipped: gzipSync(body, { level: 0 }) });
  }
  const rounds = [];
  for (const _ of bodies) rounds.push(await archiveWaiting(runtime, 'city'));
  expect(rounds).toEqual(['more', 'done', 'idle']);
  expect((await archived(runtime)).map(([, body], index) => body === bodies[index])).toEqual([true, true, true]);
  expect(await runtime.broker.redis.keys(runtime.broker.keys('city').named('blob:*'))).toEqual([]);
});

it('counts what it cannot keep once too much is waiting', async () => {
  const runtime = await open();
  await accept(runtime, 1, { bytes: Buffer.alloc(0), gzipped: Buffer.alloc(MAX_ARCHIVE_BACKLOG_BYTES) });
  expect(await accept(runtime, 2)).not.toBeNull();
  expect(await readArchiveStatus(runtime.broker, 'city')).toMatchObject({
    waitingBytes: MAX_ARCHIVE_BACKLOG_BYTES,
    dropped: 1,
  });
});

it('keeps nothing when it is off', async () => {
  const runtime = await open();
  runtime.config.retention.archiveSeconds = 0;
  await accept(runtime, 1);
  await archiveWaiting(runtime, 'city');
  expect(await archived(runtime)).toEqual([]);
});

it('refuses a segment from a later release, and names one that is damaged', async () => {
  const runtime = await open();
  await accept(runtime, 1);
  await archiveWaiting(runtime, 'city');
  const { path } = at(await Archive.of(runtime.dataDir, 'city').segmentFiles(), 0);
  writeFileSync(path, zipSync({ ...unzipSync(readFileSync(path)), 'manifest.json': Buffer.from('{"version":99}') }));
  await expect(archived(runtime)).rejects.toThrow('has format 99');
  writeFileSync(path, readFileSync(path).subarray(0, 40));
  await expect(archived(runtime)).rejects.toThrow(`${path} is damaged`);
});
