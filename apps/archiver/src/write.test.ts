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
import { expect, it, onTestFinished, vi } from 'vitest';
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

/** Two processes with one Redis, one folder, and clocks that stand still. */
async function twoArchivers() {
  const one = await runtimes.open({ databaseUrl: 'postgres://unused', clock: () => Date.UTC(2027, 0, 1) });
  return [one, await runtimes.open(one.options)] as const;
}

it('loses no body when a slow archiver writes fewer of them in the same millisecond as another', async () => {
  const [slow, quick] = await twoArchivers();
  const named = (text: string) => ({ bytes: Buffer.from(text), gzipped: null });
  await accept(slow, 1, named('trips'));
  const adding = vi.spyOn(Archive.prototype, 'addSegment');
  onTestFinished(() => adding.mockRestore());
  adding.mockImplementationOnce(async function (this: Archive, ...args) {
    await accept(quick, 1, named('vehicles'));
    await archiveWaiting(quick, 'city');
    await this.addSegment(...args);
  });
  await archiveWaiting(slow, 'city');
  expect(await archived(slow)).toContainEqual([1_250, 'vehicles']);
});

it('asks for a rebuild when Redis has forgotten a segment that another archiver wrote', async () => {
  const [one, other] = await twoArchivers();
  const { redis } = one.broker;
  const archive = Archive.of(one.dataDir, 'city');
  const archiveNext = (runtime: Runtime, time: number) =>
    accept(runtime, time).then(() => archiveWaiting(runtime, 'city'));
  await archiveNext(one, 1);
  const keys = await redis.keys(one.broker.keys('city').named('archive*'));
  const copy = await Promise.all(keys.map(async (key) => [key, await redis.dumpBuffer(key)] as const));
  await archiveNext({ ...other, clock: () => one.clock() + 15_000 }, 2);
  expect(await archive.readNote('rebuild')).toBeNull();

  for (const [key, dump] of copy) await redis.restore(key, 0, dump, 'REPLACE');
  await archiveNext(one, 3);
  expect(await archive.readNote('rebuild')).toMatchObject({ cause: 'redis' });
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
