import { type Records, range, seededRandom } from '@linepulse/base';
import { diffSnapshot } from '@linepulse/diff';
import { readTogether } from '@linepulse/engine';
import { newFeedState } from '@linepulse/formats';
import { HfpReader } from '@linepulse/formats/hfp';
import { readChanges, readDifferStatus, storedDiffer } from '@linepulse/pipeline';
import { readOpenQuality } from '@linepulse/statistics/quality';
import { serveApi } from '@linepulse/tools/testing/api';
import { anAlert, aSnapshot, aTrip, aVehicle } from '@linepulse/tools/testing/entities';
import { hfpMessage, HFP_START as START } from '@linepulse/tools/testing/hfp';
import { arbitrarySnapshots } from '@linepulse/tools/testing/naive-windows';
import { send } from '@linepulse/tools/testing/pipeline';
import { testConfig, useRuntimes } from '@linepulse/tools/testing/runtime';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createDiffer } from './differ.ts';

const runtimes = useRuntimes();
const seed = Number(process.env.SEED ?? 1);
const FEED = { network: 'city', feed: 'trips' };
const VEHICLES = 200;
const SECONDS = 7;
const REPEATS = 2;
const STEPS_PER_PROCESS = 5;

const asStored = (table: Records<unknown>) => new Map([...table].map(([key]) => [key, table.stored(key)]));

it('publishes a busy feed once, and shows its latest, though a new process keeps taking over', async () => {
  const runtime = await runtimes.open({ clock: () => START * 1000 });
  const { broker } = runtime;
  const journalKey = broker.keys('city').named('feed:trips:journal');
  const reader = new HfpReader();
  const journalLengths: number[] = [];
  let step = createDiffer(runtime, FEED);
  for (const second of range(SECONDS)) {
    const messages = range(VEHICLES).map((number) =>
      hfpMessage(START + 6 + second, { vehicle: `0018/${number}`, fields: { dl: -second } }),
    );
    for (const _repeat of range(REPEATS)) {
      await send(runtime, { type: 'hfp', batch: reader.read(messages, []) });
      await step();
      journalLengths.push(await broker.redis.llen(journalKey));
      if (journalLengths.length % STEPS_PER_PROCESS === 0) step = createDiffer(runtime, FEED);
    }
  }

  expect(journalLengths).toEqual(range(REPEATS * SECONDS).map((index) => index % STEPS_PER_PROCESS));
  const changes = (await readChanges(broker, 'city', null)).flatMap((entry) => entry.changes);
  expect(changes).toHaveLength(VEHICLES * SECONDS);
  expect(await readOpenQuality(broker, FEED)).toMatchObject([{ messages: REPEATS * SECONDS }]);
  const shown = await (await serveApi(runtime)).list<{ delay: number }>('vehicles');
  expect(shown.map(({ delay }) => delay)).toEqual(range(VEHICLES).map(() => SECONDS - 1));
});

it(`loads from its journal what it held in memory, after every snapshot (SEED=${seed})`, async () => {
  const runtime = await runtimes.open({ config: testConfig(undefined, { evictAfterPolls: 2 }) });
  const { broker, config } = runtime;
  const [step, stored, inMemory] = [createDiffer(runtime, FEED), storedDiffer(runtime, FEED), newFeedState()];
  const long = arbitrarySnapshots.filter(({ length }) => length >= 30);
  const journalSteps = new Set<number>();
  for (const [index, { time, trips }] of fc.sample(long, { seed, numRuns: 1 }).flat().entries()) {
    const vehicles = trips.map(({ key }) => aVehicle(key, { time: time - (time % 60) }));
    const snapshot = aSnapshot(time, { trips, vehicles, alerts: index % 5 < 2 ? [anAlert('a')] : [] });
    await send(runtime, { type: 'snapshot', snapshot });
    await step();
    diffSnapshot(inMemory, snapshot, config.pipeline);
    const { state, journal } = await stored.restore(await readTogether(broker.redis, (reads) => stored.read(reads)));
    journalSteps.add(journal.steps);
    for (const table of ['trip', 'vehicle', 'alert', 'calls', 'counters'] as const) {
      expect(asStored(state[table]), table).toEqual(asStored(inMemory[table]));
    }
    expect(await readDifferStatus(broker, FEED)).toMatchObject({ time, keys: { trip: inMemory.trip.size } });
  }
  expect([...journalSteps]).toEqual([0, 1, 2]);
});

it('stores the tables of a large feed at every thirteenth snapshot', async () => {
  const runtime = await runtimes.open();
  const [step, random, lengths] = [createDiffer(runtime, FEED), seededRandom(seed), [] as number[]];
  for (const poll of range(15)) {
    const trips = range(3_000).map((n) => aTrip(`t${n}`, { delay: Math.floor(random() * 9_000) }));
    await send(runtime, { type: 'snapshot', snapshot: aSnapshot(START + poll, { trips }) });
    await step();
    lengths.push(await runtime.broker.redis.llen(runtime.broker.keys('city').named('feed:trips:journal')));
  }
  expect(lengths).toEqual([...range(13), 0, 1]);
});

it('takes large snapshots whole, loads them from its journal, and leaves none behind', async () => {
  const runtime = await runtimes.open();
  const { broker } = runtime;
  const keys = broker.keys('city');
  const blobs = async () =>
    (await Promise.all(['blob:*', '*:journal:*'].map((name) => broker.redis.keys(keys.named(name))))).flat();
  const sendLarge = (poll: number) => {
    const calls = [{ stop: 's0', sequence: 1, arrival: null, departure: START - poll, skipped: false }];
    const trips = range(3_000).map((n) => aTrip(`trip-${n}`, { delay: poll, calls }));
    return send(runtime, { type: 'snapshot', snapshot: aSnapshot(START + poll, { trips }) });
  };
  const step = createDiffer(runtime, FEED);
  for (const poll of [0, 1, 2]) {
    await sendLarge(poll);
    await step();
  }
  expect(await blobs()).toHaveLength(2);

  await send(runtime, { type: 'snapshot', snapshot: aSnapshot(START + 3) });
  await sendLarge(2);
  for (const _ of range(2)) await createDiffer(runtime, FEED)();
  const published = (await readChanges(broker, 'city', null)).map(({ changes, passages }) => [
    changes.length,
    changes[0]?.value,
    passages.length,
  ]);
  const expected = [
    [0, 3_000],
    [1, 3_000],
    [2, 3_000],
    [2, 0],
    [2, 0],
  ];
  expect(published).toMatchObject(expected.map(([delay, passages]) => [3_000, { delay }, passages]));
  expect(await blobs()).toEqual([]);
});
