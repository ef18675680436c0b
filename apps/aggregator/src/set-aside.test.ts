import { range } from '@linepulse/base';
import { startDiffer } from '@linepulse/differ';
import {
  flushOutbox,
  OFFSET,
  Offsets,
  readChanges,
  readDeadLetters,
  readDifferStatus,
  readSetAside,
} from '@linepulse/pipeline';
import { loadFeedRecords, VISITS } from '@linepulse/statistics/visits';
import { aSnapshot, aTrip, EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { damageInbox, PATIENTLY, send } from '@linepulse/tools/testing/pipeline';
import { type TestRuntime, testConfig, useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it, vi } from 'vitest';
import { createShard } from './shard.ts';

const runtimes = useRuntimes();
const FEED = { network: 'city', feed: 'trips' };
const open = () => runtimes.open({ config: testConfig(undefined, { shards: 1 }) });

const sendTrips = (runtime: TestRuntime, second: number, keys = ['t1']) => {
  const trips = keys.map((key) => aTrip(key, { delay: 60 * second }));
  return send(runtime, { type: 'snapshot', snapshot: aSnapshot(T + second, { trips }) });
};

async function diffAll(runtime: TestRuntime): Promise<void> {
  const differ = await runtime.start(startDiffer);
  await expect.poll(async () => (await Offsets.read(runtime.broker, 'city')).feedsWithWork, PATIENTLY).toEqual([]);
  await differ.stop();
}

const published = async ({ broker }: TestRuntime) =>
  (await readChanges(broker, 'city', null)).map(({ time, changes }) => [time - T, ...changes.map(({ kind }) => kind)]);

it('sets a damaged snapshot aside, and goes on from the state before it', async () => {
  const runtime = await open();
  await sendTrips(runtime, 0);
  await damageInbox(runtime.broker, FEED);
  await sendTrips(runtime, 2);
  await diffAll(runtime);
  expect(await published(runtime)).toEqual([
    [0, 'added'],
    [2, 'changed'],
  ]);
  expect(await readDeadLetters(runtime.broker, FEED)).toMatchObject([{ reason: 'diff-failed' }]);
  expect((await Offsets.read(runtime.broker, 'city')).count(OFFSET.waitingBytes('inbox'))).toBe(0);
});

it('leaves out a step of the journal that cannot be repeated', async () => {
  const runtime = await open();
  for (const second of range(3)) await sendTrips(runtime, second);
  await diffAll(runtime);
  await runtime.broker.redis.lset(runtime.broker.keys('city').named('feed:trips:journal'), 0, 'damaged');
  await sendTrips(runtime, 3);
  await diffAll(runtime);
  expect((await published(runtime)).at(-1)).toEqual([3, 'changed']);
  expect(await readSetAside(runtime.broker, 'city')).toMatchObject([{ feed: 'trips', step: 'journal' }]);
});

it.each([
  { damaged: 1, feed: null, watched: [[T, T + 2]] },
  { damaged: 3, feed: 'trips', watched: [[T + 1, T + 2]] },
])('lets a shard pass over only the entry whose part $damaged is damaged', async ({ damaged, feed, watched }) => {
  const runtime = await open();
  const { broker } = runtime;
  for (const second of range(3)) await sendTrips(runtime, second);
  await diffAll(runtime);
  const key = broker.keys('city').changes;
  const entries = await broker.redis.xrangeBuffer(key, '-', '+');
  await broker.redis.del(key);
  for (const [index, [id, fields]] of entries.entries()) {
    if (index === 1) fields[damaged]?.fill(255);
    await broker.redis.xadd(key, id, ...fields);
  }
  const step = createShard(runtime, { network: 'city', shard: 0 });
  while ((await step()) === 'more');
  expect((await Offsets.read(broker, 'city')).shardsWithWork).toEqual([]);
  const entryId = String(entries[1]?.[0]);
  expect(await readSetAside(broker, 'city')).toMatchObject([{ feed, step: 'aggregate', entryId }]);
  expect((await published(runtime)).at(-1)).toEqual([2, 'changed']);
  await flushOutbox(runtime, 'city', VISITS);
  expect(await loadFeedRecords(runtime.db, 'city', '20260105', '20260105')).toMatchObject([{ stretches: watched }]);
});

it('sets nothing aside while the database is away', async () => {
  const runtime = await open();
  const trips = [aTrip('t1')];
  await send(runtime, { type: 'snapshot', snapshot: aSnapshot(T, { trips }) });
  await diffAll(runtime);
  const step = createShard(runtime, { network: 'city', shard: 0 });
  // The timetables that a step needs are loaded in the middle of it.
  const { timetables } = runtime;
  const stillStored = timetables.stillStored.bind(timetables);
  vi.spyOn(timetables, 'stillStored').mockImplementation(() => stillStored(['elsewhere']));
  const away = vi.spyOn(runtime.db, 'transaction').mockRejectedValue(new Error('Connection terminated'));
  for (const _ of range(6)) await expect(step()).rejects.toThrow('Connection terminated');
  away.mockRestore();
  expect(await step()).toBe('done');
  expect(await readSetAside(runtime.broker, 'city')).toEqual([]);
});

it('keeps four snapshots of a feed whose ids are always new, and says so, but all of one that goes empty', async () => {
  const runtime = await open();
  const keysOf = (poll: number) => range(1_100).map((number) => `${poll}-${number}`);
  await sendTrips(runtime, 0, keysOf(0));
  await sendTrips(runtime, 1, []);
  await diffAll(runtime);
  expect(await readDifferStatus(runtime.broker, FEED)).toMatchObject({ keys: { trip: 1_100 }, findings: [] });
  for (const poll of range(8)) await sendTrips(runtime, 2 + poll, keysOf(1 + poll));
  await diffAll(runtime);
  expect(await readDifferStatus(runtime.broker, FEED)).toMatchObject({
    keys: { trip: 4_400 },
    findings: [{ code: 'unstable-ids' }],
  });
});
