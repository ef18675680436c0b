import { range } from '@linepulse/base';
import { diffSnapshot, newDifferState } from '@linepulse/diff';
import { Commit, readTogether } from '@linepulse/engine';
import { openFeed, readSnapshot } from '@linepulse/formats/gtfs-realtime';
import { appendChanges, OFFSET } from '@linepulse/pipeline';
import { createCity } from '@linepulse/simulator';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { type TestRuntime, testConfig, useRuntimes } from '@linepulse/tools/testing/runtime';
import { timetableFrom, timetableOfZip } from '@linepulse/tools/testing/timetables';
import { expect, it } from 'vitest';
import { createShard, storedShard } from './shard.ts';

const runtimes = useRuntimes();
const seed = Number(process.env.SEED ?? 1);
const SHARD = { network: 'city', shard: 0 };
const city = createCity({ seed, lines: 3, dropoutShare: 0.2 });
const timetable = await timetableOfZip(city.timetableZip(2026));

async function loaded(runtime: TestRuntime) {
  const stored = storedShard(runtime, SHARD);
  const { state, journal } = await stored.restore(
    await readTogether(runtime.broker.redis, (reads) => stored.read(reads)),
  );
  const tables = Object.values(state).map(
    (records) => new Map([...records].map(([key]) => [key, records.stored(key)])),
  );
  return { tables, journalSteps: journal.steps };
}

/** A shard that is made anew for each step stores its tables at every step. One that is kept writes a journal. */
async function play(isKept: boolean, snapshots: number) {
  const runtime = await runtimes.open({ config: testConfig(undefined, { shards: 1 }) });
  const { broker, config } = runtime;
  const keys = broker.keys('city');
  await runtime.timetables.adopt('city', timetable);
  await broker.redis.hset(keys.offsets, OFFSET.shardCount, 1);
  const differs = { tripUpdates: newDifferState(), vehiclePositions: newDifferState() };
  const kept = createShard(runtime, SHARD);
  for (const time of range(snapshots).map((poll) => T + 30 * poll)) {
    const commit = new Commit();
    for (const feed of ['tripUpdates', 'vehiclePositions'] as const) {
      // Trips that the source has not matched are looked up in whichever timetable the shard has in use.
      const { snapshot } = readSnapshot(openFeed(city[feed](time)), time, feed === 'tripUpdates' ? [timetable] : []);
      const { type, batches } = diffSnapshot(differs[feed], snapshot, config.pipeline);
      const header = { feed, type, time, windowSeconds: 300, receivedAtMs: 0, trace: null };
      appendChanges(commit, keys, header, batches);
    }
    await commit.run(broker.redis);
    await (isKept ? kept : createShard(runtime, SHARD))();
  }
  return runtime;
}

it(`loads from its journal as if every step had been stored, though the timetable has changed (SEED=${seed})`, async () => {
  const [stepByStep, journaled] = [await play(false, 21), await play(true, 21)];
  await journaled.timetables.adopt('city', await timetableFrom({ calls: { other: 's1 08:00, s2 08:10' } }));
  const [expected, found] = [await loaded(stepByStep), await loaded(await runtimes.open(journaled.options))];
  expect([expected.journalSteps, found.journalSteps]).toEqual([0, 2]);
  expect(expected.tables.filter(({ size }) => size > 3).length).toBeGreaterThanOrEqual(2);
  expect(found.tables).toEqual(expected.tables);
});

it('goes on after a timetable that its journal names has been deleted', async () => {
  const { db, options } = await play(true, 3);
  await db.query('DELETE FROM timetable_parts');
  expect((await loaded(await runtimes.open(options))).journalSteps).toBe(2);
});
