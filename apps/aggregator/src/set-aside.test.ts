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
import { STATISTICS } from '@linepulse/statistics';
import { readPositions } from '@linepulse/statistics/positions';
import { loadFeedRecords, VISITS } from '@linepulse/statistics/visits';
import { loadWindows, rowsOf } from '@linepulse/statistics/windows';
import { aSnapshot, aTrip, aVehicle, EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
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

/** Damages one part of the second change entry, lets the shard read them all, and gives that entry's id. */
async function aggregateWithSecondDamaged(runtime: TestRuntime, part: number): Promise<string> {
  const { broker } = runtime;
  const key = broker.keys('city').changes;
  const entries = await broker.redis.xrangeBuffer(key, '-', '+');
  await broker.redis.del(key);
  for (const [index, [id, fields]] of entries.entries()) {
    if (index === 1) fields[part]?.fill(255);
    await broker.redis.xadd(key, id, ...fields);
  }
  const step = createShard(runtime, { network: 'city', shard: 0 });
  while ((await step()) === 'more');
  return String(entries[1]?.[0]);
}

it.each([1, 3])('samples and lends no delay from before an entry whose part %i is damaged', async (part) => {
  const runtime = await open();
  const sendAt = (second: number, delays: Record<string, number>) => {
    const trips = Object.entries(delays).map(([key, delay]) => aTrip(key, { delay }));
    const trip = aTrip('t1');
    const vehicles = [aVehicle('v1', { time: T + second, trip, line: trip.line })];
    return send(runtime, { type: 'snapshot', snapshot: aSnapshot(T + second, { trips, vehicles }) });
  };
  await sendAt(0, { t1: 10, gone: 10 });
  // The change of one trip and the end of the other are lost. The heartbeat at 80 s brings the first back.
  for (const second of [20, 40, 60, 80, 100]) await sendAt(second, { t1: 500 });
  await send(runtime, { type: 'end', time: 0, retire: false });
  await diffAll(runtime);
  await aggregateWithSecondDamaged(runtime, part);
  for (const statistic of STATISTICS) await flushOutbox(runtime, 'city', statistic);
  const everything = { network: 'city', from: 0, to: 2 * T };
  const rows = rowsOf(await loadWindows(runtime.db, everything)).filter(({ id }) => id === 'all');
  expect(rows).toMatchObject([{ count: 4, mean: (10 + 10 + 500 + 500) / 4 }]);
  const delays = [];
  for await (const page of readPositions(runtime.db, everything)) delays.push(...page.map(({ delay }) => delay));
  expect(delays).toEqual([10, null, null, 500, 500]);
});

it.each([
  { damaged: 1, feed: null, watched: [[T, T + 2]] },
  { damaged: 3, feed: 'trips', watched: [[T + 1, T + 2]] },
])('lets a shard pass over only the entry whose part $damaged is damaged', async ({ damaged, feed, watched }) => {
  const runtime = await open();
  const { broker } = runtime;
  for (const second of range(3)) await sendTrips(runtime, second);
  await diffAll(runtime);
  const entryId = await aggregateWithSecondDamaged(runtime, damaged);
  expect((await Offsets.read(broker, 'city')).shardsWithWork).toEqual([]);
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
