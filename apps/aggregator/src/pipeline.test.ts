import { gzipSync } from 'node:zlib';
import { range } from '@linepulse/base';
import { startDiffer } from '@linepulse/differ';
import { Commit } from '@linepulse/engine';
import { GTFS_REALTIME } from '@linepulse/formats/gtfs-realtime';
import type { Snapshot } from '@linepulse/model';
import {
  countPoll,
  flushOutbox,
  holdBody,
  OFFSET,
  Offsets,
  type Runtime,
  readChanges,
  STAGES,
  writeSourceStatus,
} from '@linepulse/pipeline';
import { createCity } from '@linepulse/simulator';
import { listPendingWindows, loadWindows, rowsOf, WINDOWS, windowRows } from '@linepulse/statistics/windows';
import { aSnapshot, aTrip, EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { arbitrarySnapshots, inAnyOrder, naiveWindowRows } from '@linepulse/tools/testing/naive-windows';
import { PATIENTLY, publish, send, sendSnapshot, untilDrained } from '@linepulse/tools/testing/pipeline';
import { type TestRuntime, testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { startTcpGate } from '@linepulse/tools/testing/tcp-gate';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { tendRedis } from './chores/index.ts';
import { startAggregator } from './index.ts';
import { createShard } from './shard.ts';

const runtimes = useRuntimes();
const seed = Number(process.env.SEED ?? 1);
const EVERYTHING = { network: 'city', from: 0, to: 2 * T };
const WINDOW_MS = 300_000;

const late = (offset: number, delay = 60) => aSnapshot(T + offset, { trips: [aTrip('t1', { delay })] });
const networkRows = (windows: Parameters<typeof rowsOf>[0]) => rowsOf(windows).filter(({ id }) => id === 'all');
const stored = async ({ db }: Runtime) => networkRows(await loadWindows(db, EVERYTHING));

async function visible(runtime: Runtime) {
  const rows = [];
  for await (const batch of windowRows(runtime, { ...EVERYTHING, dimension: 'network' })) rows.push(...batch);
  return rows;
}

async function play(runtime: Runtime, snapshots: Snapshot[], feed?: string): Promise<void> {
  for (const snapshot of snapshots) await sendSnapshot(runtime, snapshot, feed);
  await untilDrained(runtime);
}

/** Takes a snapshot through a differ and some or all of the shards, with no writer running. */
async function step(runtime: TestRuntime, snapshot: Snapshot, feed?: string, shards = 4): Promise<void> {
  const differ = await runtime.start(startDiffer);
  await publish(runtime, snapshot, feed);
  await differ.stop();
  for (const shard of range(shards)) await createShard(runtime, { network: 'city', shard })();
}

const writeWindows = (runtime: Runtime, network: string) => flushOutbox(runtime, network, WINDOWS);

async function finalRows(runtime: Runtime): Promise<string[]> {
  await send(runtime, { type: 'end', time: 0, retire: false });
  await untilDrained(runtime);
  await writeWindows(runtime, 'city');
  return inAnyOrder(rowsOf(await loadWindows(runtime.db, EVERYTHING)));
}

async function startPipeline(config = testConfig()) {
  const time = { nowMs: Date.now() };
  const runtime = await runtimes.open({ config, clock: () => time.nowMs });
  return { runtime, time, roles: await runtime.start(startDiffer, startAggregator) };
}

it.for(fc.sample(arbitrarySnapshots, { seed, numRuns: 4 }).map((snapshots) => ({ snapshots })))(
  `equals publishing every snapshot in full, when two processes race and every job comes twice (SEED=${seed}, run %#)`,
  async ({ snapshots }) => {
    const { runtime } = await startPipeline();
    await (await runtimes.open(runtime.options)).start(startDiffer, startAggregator);
    for (const snapshot of snapshots) {
      await sendSnapshot(runtime, snapshot);
      await runtime.broker.nudge('diff', [{ network: 'city', feed: 'trips' }]);
      await runtime.broker.nudge(
        'aggregate',
        range(4).map((shard) => ({ network: 'city', shard })),
      );
    }
    expect(await finalRows(runtime)).toEqual(naiveWindowRows(snapshots));
    expect(await readChanges(runtime.broker, 'city', null)).toHaveLength(snapshots.length + 1);
    await untilDrained(runtime);
    const offsets = await Offsets.read(runtime.broker, 'city');
    expect(STAGES.map((stage) => offsets.count(OFFSET.waitingBytes(stage)))).toEqual([0, 0, 0]);
  },
);

describe('a window', () => {
  it('can be read while it is open, and is stored at the first snapshot past its end', async () => {
    const { runtime } = await startPipeline();
    await play(runtime, [late(0), late(100, 90), late(299, 90)]);
    expect(await visible(runtime)).toMatchObject([{ count: 3, mean: 80, partial: true }]);
    expect(await stored(runtime)).toEqual([]);

    await play(runtime, [late(300)]);
    expect(await visible(runtime)).toMatchObject([
      { count: 3, partial: false },
      { count: 1, partial: true },
    ]);
    await expect.poll(() => stored(runtime), PATIENTLY).toMatchObject([{ count: 3, mean: 80 }]);
  });

  it('is stored as it stands after a window of silence, and replaced if a late snapshot falls in it', async () => {
    const { runtime, time } = await startPipeline();
    await play(runtime, [late(0), late(20)]);
    time.nowMs += WINDOW_MS;
    await writeWindows(runtime, 'city');
    expect(await stored(runtime)).toMatchObject([{ count: 2, max: 60 }]);

    await play(runtime, [late(40, 500), late(300)]);
    await expect.poll(() => stored(runtime), PATIENTLY).toMatchObject([{ count: 3, max: 500 }]);
  });

  it('is not stored as silent while only some shards have read a late snapshot', async () => {
    const time = { nowMs: Date.now() };
    const runtime = await runtimes.open({ clock: () => time.nowMs });
    const trips = range(20).map((line) => aTrip(`t${line}`, { line: `r${line}`, delay: 60 }));
    await step(runtime, aSnapshot(T, { trips }));
    time.nowMs += WINDOW_MS;
    const slow = await runtimes.open(runtime.options);
    // Just as it reads the samples.
    const { redis } = slow.broker;
    const multi = redis.multi.bind(redis);
    vi.spyOn(redis, 'multi').mockImplementationOnce(() => {
      const reads = multi();
      const exec = reads.exec.bind(reads);
      return Object.assign(reads, {
        exec: () => step(runtime, aSnapshot(T + 20, { trips }), 'trips', 1).then(() => exec()),
      });
    });
    await writeWindows(slow, 'city');
    await step(runtime, aSnapshot(T + 300, { trips }));
    await writeWindows(runtime, 'city');
    expect(await stored(runtime)).toMatchObject([{ count: 40 }]);
  });

  it('does not get worse when Redis is emptied and sees only the end of it', async () => {
    const { runtime } = await startPipeline();
    await play(runtime, [late(0), late(100), late(200), late(300)]);
    await writeWindows(runtime, 'city');
    await runtime.broker.redis.flushall();

    await play(runtime, [late(200, 999), late(300), late(600)]);
    await writeWindows(runtime, 'city');
    expect(await stored(runtime)).toMatchObject([{ count: 3, max: 60 }, { count: 1 }]);
  });

  it('waits in Redis while the database is down', async () => {
    const direct = await runtimes.open();
    const gate = await startTcpGate(direct.options.databaseUrl);
    onTestFinished(gate.close);
    const runtime = await runtimes.open({ databaseUrl: gate.url });
    await runtime.start(startDiffer, startAggregator);
    gate.cut();
    for (const offset of [0, 300, 600]) await sendSnapshot(runtime, late(offset));
    await vi.waitFor(() => expect(writeWindows(runtime, 'city')).rejects.toThrow(), PATIENTLY);
    gate.open();
    await expect.poll(() => stored(direct), PATIENTLY).toHaveLength(2);
  });
});

describe('two feeds with the same trip', () => {
  const feeds = ['first', 'second'].map((id) => ({ kind: 'recording' as const, id }));

  it('count it in the first, even when the second closes its window sooner', async () => {
    const { runtime } = await startPipeline(testConfig([testNetwork({ feeds })]));
    await play(runtime, [aSnapshot(T)], 'first');
    await play(runtime, [late(0, 500), late(300, 500)], 'second');
    await writeWindows(runtime, 'city');
    await play(runtime, [late(290, 10), late(300, 10)], 'first');
    await writeWindows(runtime, 'city');
    expect(await stored(runtime)).toMatchObject([{ count: 1, max: 10 }]);
  });

  /** Both feeds have closed the window, and no writer has stored it. */
  async function closedByBoth() {
    const runtime = await runtimes.open({ config: testConfig([testNetwork({ feeds })]) });
    for (const offset of [0, 300]) {
      await step(runtime, late(offset, 10), 'first');
      await step(runtime, late(offset, 500), 'second');
    }
    return runtime;
  }

  it('do not count it twice when a writer is killed as it lets the window go', async () => {
    const runtime = await closedByBoth();
    const { run } = Commit.prototype;
    const commits = vi.spyOn(Commit.prototype, 'run').mockImplementationOnce(async function (this: Commit, redis) {
      await run.call(this, redis);
      throw new Error('killed');
    });
    onTestFinished(() => commits.mockRestore());
    await expect(writeWindows(runtime, 'city')).rejects.toThrow('killed');
    expect((await listPendingWindows(runtime.broker, 'city')).map(({ start }) => start)).toEqual([T + 300, T + 300]);
    await writeWindows(runtime, 'city');
    expect(await stored(runtime)).toMatchObject([{ count: 1, max: 10 }]);
  });

  it('do not count it twice when a writer wakes up that had not seen it in the first', async () => {
    const time = { nowMs: Date.now() };
    const runtime = await runtimes.open({ config: testConfig([testNetwork({ feeds })]), clock: () => time.nowMs });
    await step(runtime, aSnapshot(T), 'first');
    for (const offset of [0, 300]) await step(runtime, late(offset, 500), 'second');
    time.nowMs += 60_000;
    const frozen = await runtimes.open(runtime.options);
    const transaction = frozen.db.transaction.bind(frozen.db);
    vi.spyOn(frozen.db, 'transaction').mockImplementationOnce(async (work) => {
      for (const offset of [290, 300]) await step(runtime, late(offset, 10), 'first');
      await writeWindows(runtime, 'city');
      return transaction(work);
    });
    await writeWindows(frozen, 'city');
    expect(await stored(runtime)).toMatchObject([{ count: 1, max: 10 }]);
  });

  it('do not count it twice when the second gives the same window a quarter of an hour late', async () => {
    const { runtime, time } = await startPipeline(testConfig([testNetwork({ feeds })]));
    await play(runtime, [late(-300, 500)], 'second');
    await play(runtime, [late(0, 10), late(300, 10)], 'first');
    time.nowMs += 3 * WINDOW_MS;
    await writeWindows(runtime, 'city');
    await play(runtime, [late(0, 500), late(300, 500)], 'second');
    await writeWindows(runtime, 'city');
    expect((await stored(runtime))[1]).toMatchObject({ start: '2026-01-05T08:00:00Z', count: 1, max: 10 });
  });

  it.each([
    ['first', 'second', 30],
    ['second', 'first', 500],
  ])('count it in the first when the %s gives a window hours before the %s', async (early, behind, max) => {
    const { runtime, time } = await startPipeline(testConfig([testNetwork({ feeds })]));
    await play(runtime, [late(0, 10), late(300, 10)], early);
    time.nowMs += 24 * WINDOW_MS;
    await writeWindows(runtime, 'city');
    expect(await listPendingWindows(runtime.broker, 'city')).not.toContainEqual(expect.objectContaining({ start: T }));

    const trips = [...late(0, 500).trips, aTrip('only-here', { delay: 30 })];
    await play(runtime, [aSnapshot(T, { trips })], behind);
    expect((await visible(runtime))[0]).toMatchObject({ count: 2, max });
    await play(runtime, [late(300, 500)], behind);
    await writeWindows(runtime, 'city');
    expect((await stored(runtime))[0]).toMatchObject({ count: 2, max });
    const kept = 'SELECT FROM window_trips JOIN window_spans ON id = span_id WHERE samples IS NOT NULL AND start = $1';
    expect(await runtime.db.query(kept, [new Date(T * 1000)])).toEqual([]);
  });

  it('do not count it twice when the second falls silent and comes back much later', async () => {
    const { runtime, time } = await startPipeline(testConfig([testNetwork({ feeds })]));
    await play(runtime, [late(0, 500)], 'second');
    await play(runtime, [late(0, 10), late(300, 10)], 'first');
    time.nowMs += 3 * WINDOW_MS;
    await writeWindows(runtime, 'city');
    await play(runtime, [late(1_200, 500)], 'second');
    time.nowMs += 3 * WINDOW_MS;
    await writeWindows(runtime, 'city');
    expect((await stored(runtime))[0]).toMatchObject({ count: 1, max: 10 });
  });
});

describe('a changed config', () => {
  it(`loses no sample when the shard count changes in mid-window (SEED=${seed})`, async () => {
    const snapshots = fc
      .sample(
        arbitrarySnapshots.filter(({ length }) => length >= 40),
        { seed, numRuns: 1 },
      )
      .flat();
    const { runtime } = await startPipeline();
    for (const [part, shards] of [7, 1, 16, 4].entries()) {
      for (const snapshot of snapshots.slice(part * 10, part * 10 + 10)) await sendSnapshot(runtime, snapshot);
      runtime.config.pipeline.shards = shards;
      const shardCount = () =>
        tendRedis(runtime).then(async () => (await Offsets.read(runtime.broker, 'city')).shardCount);
      await expect.poll(shardCount, PATIENTLY).toBe(shards);
    }
    expect(await finalRows(runtime)).toEqual(naiveWindowRows(snapshots.slice(0, 40)));
  });

  it('goes on to publish when the shard count changes before a feed has had anything to say', async () => {
    const { runtime } = await startPipeline();
    await send(runtime, { type: 'hfp', batch: { reports: [], errors: [], skipped: 0, until: T } }, 'trips');
    await untilDrained(runtime);
    runtime.config.pipeline.shards = 2;
    await tendRedis(runtime);
    await play(runtime, [late(0)]);
    expect((await Offsets.read(runtime.broker, 'city')).shardCount).toBe(2);
  });

  it('leaves a feed that it does not list alone, for as long as a source tends it', async () => {
    const { runtime, time } = await startPipeline();
    const { broker } = runtime;
    const polled = new Commit();
    writeSourceStatus(polled, broker.keys('city'), 'new', { nextPollAtMs: time.nowMs + 60_000 });
    await polled.run(broker.redis);
    await play(runtime, [late(0)], 'new');
    const typesAfter = async (seconds: number) => {
      time.nowMs += seconds * 1000;
      await tendRedis(runtime);
      await untilDrained(runtime);
      return (await readChanges(broker, 'city', null)).map(({ type }) => type);
    };
    expect(await typesAfter(60)).toEqual(['snapshot']);
    expect(await typesAfter(60)).toEqual(['snapshot', 'end']);
  });

  it('stores a removed feed’s last window, announces its trips as removed, and drops its keys', async () => {
    const { runtime } = await startPipeline();
    await play(runtime, [late(0), late(20)]);
    runtime.config.networks = [];
    const feedKeys = () =>
      tendRedis(runtime).then(() => runtime.broker.redis.keys(`${runtime.broker.prefix}:*feed:trips*`));
    await expect.poll(feedKeys, PATIENTLY).toEqual([]);
    await expect.poll(() => listPendingWindows(runtime.broker, 'city'), PATIENTLY).toEqual([]);
    expect(await stored(runtime)).toMatchObject([{ count: 2 }]);
    const kinds = (await readChanges(runtime.broker, 'city', null)).flatMap(({ changes }) =>
      changes.map(({ kind }) => kind),
    );
    expect(kinds).toEqual(['added', 'missing', 'removed']);
  });

  it('reads what a removed feed had held for its timetable, and leaves nothing of it', async () => {
    const { runtime, time } = await startPipeline();
    const { broker } = runtime;
    const commit = new Commit();
    const body = gzipSync(createCity({ lines: 2 }).tripUpdates(T));
    const record = { feed: 'trips', format: GTFS_REALTIME.name, time: T, receivedAtMs: time.nowMs };
    holdBody(commit, runtime, { network: 'city', feed: 'trips' }, record, body, 20);
    countPoll(commit, broker.keys('city'), 'trips', 'accepted');
    await commit.run(broker.redis);
    await tendRedis(runtime);
    runtime.config.networks = [];
    const feedKeys = () => tendRedis(runtime).then(() => broker.redis.keys(`${broker.prefix}:*feed:trips*`));
    await expect.poll(feedKeys, PATIENTLY).toEqual([]);
    expect((await Offsets.read(broker, 'city')).feeds).toEqual([]);
    expect((await readChanges(broker, 'city', null)).map(({ type }) => type)).toEqual(['snapshot', 'end']);
  });
});

it('trims changes after some minutes, but never those that a shard has yet to read', async () => {
  const { runtime, time, roles } = await startPipeline();
  const offsetsKept = async (afterMinutes: number) => {
    await tendRedis(runtime);
    time.nowMs += afterMinutes * 60_000;
    await tendRedis(runtime);
    return (await readChanges(runtime.broker, 'city', null)).map((entry) => entry.time - T);
  };
  await play(runtime, [late(0), late(10), late(20)]);
  await roles.stop();
  await runtime.start(startDiffer);
  await sendSnapshot(runtime, late(30));
  await sendSnapshot(runtime, late(40));
  await expect.poll(() => readChanges(runtime.broker, 'city', null), PATIENTLY).toHaveLength(5);
  expect(await offsetsKept(5)).toEqual([0, 10, 20, 30, 40]);
  expect(await offsetsKept(60)).toEqual([20, 30, 40]);
});
