import { PassThrough } from 'node:stream';
import { range } from '@linepulse/base';
import { type ActorStep, type Nudge, runActors } from '@linepulse/engine';
import { createLogger } from '@linepulse/telemetry';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { type TestRuntime, useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it, onTestFinished } from 'vitest';

const runtimes = useRuntimes();
const SHARDS = range(4).map((shard) => ({ network: 'city', shard }));

/** Two processes whose actors note who took each step. A shard has work until a step of its has succeeded. */
async function twoProcesses() {
  const first = await runtimes.open({ databaseUrl: 'postgres://unused' });
  const second = await runtimes.open(first.options);
  const takenBy = new Map<number, string>();
  const failing = new Set<string>();
  const start = (runtime: TestRuntime, name: string) =>
    runtime.start(async () =>
      runActors(runtime.broker, {
        queue: 'aggregate',
        sweepEveryMs: 500,
        hasState: true,
        async *waiting() {
          yield SHARDS.filter(({ shard }) => !takenBy.has(shard)).map((actor) => ({ actor, progress: null }));
        },
        create:
          ({ shard }) =>
          async () => {
            if (failing.has(name)) throw new Error('It cannot reach something');
            takenBy.set(shard, name);
            return 'done';
          },
      }),
    );
  /** Gives every shard work, and names the process that did each. */
  async function round(): Promise<string> {
    takenBy.clear();
    await first.broker.nudge('aggregate', SHARDS);
    await expect.poll(() => takenBy.size, PATIENTLY).toBe(SHARDS.length);
    return SHARDS.map(({ shard }) => takenBy.get(shard)).join('');
  }
  const [, running] = [await start(first, 'a'), await start(second, 'b')];
  await expect.poll(round, PATIENTLY).toMatch(/^(abab|baba)$/);
  return { round, failing, stopSecond: running.stop };
}

it('deals a network’s shards evenly among the processes, and gives them all to the one that is left', async () => {
  const { round, stopSecond } = await twoProcesses();
  // Any four jobs may fall this way by chance, but hardly five times running.
  const rounds = async () => new Set([await round(), await round(), await round(), await round(), await round()]);
  await expect.poll(async () => [...(await rounds())].join(), PATIENTLY).toMatch(/^(abab|baba)$/);
  await stopSecond();
  expect(await round()).toBe('aaaa');
});

it('takes its actors from a process whose steps fail', async () => {
  const { round, failing } = await twoProcesses();
  failing.add('b');
  expect(await round()).toBe('aaaa');
});

/** An actor whose steps the test decides, with a sweep that finds nothing. */
async function oneActor(step: ActorStep) {
  const runtime = await runtimes.open({
    databaseUrl: 'postgres://unused',
    redact: (text) => text.replace('k-123', '…'),
  });
  const { broker } = runtime;
  await runtime.start(async () =>
    runActors(broker, { queue: 'diff', hasState: true, sweepEveryMs: 60_000, async *waiting() {}, create: () => step }),
  );
  await expect.poll(async () => (await broker.group('diff').members())[0]?.id, PATIENTLY).toBeTruthy();
  const queue = broker.queue('diff');
  return { queue, nudge: (options?: Nudge) => broker.nudge('diff', [{ network: 'city', feed: 'trips' }], options) };
}

it('keeps a job active for as long as its step, and gives a busy actor one more job however often it is nudged', async () => {
  const finishers: (() => void)[] = [];
  const { queue, nudge } = await oneActor(() => new Promise((resolve) => finishers.push(() => resolve('done'))));
  await nudge();
  await expect.poll(() => finishers.length, PATIENTLY).toBe(1);
  for (const _ of range(5)) await nudge();
  expect(await queue.getJobCounts('active', 'completed')).toEqual({ active: 1, completed: 0 });
  finishers[0]?.();
  await expect.poll(() => finishers.length, PATIENTLY).toBe(2);
  finishers[1]?.();
  const counts = () => queue.getJobCounts('active', 'waiting', 'completed');
  await expect.poll(counts, PATIENTLY).toMatchObject({ active: 0, waiting: 0, completed: 2 });
  expect(await queue.getCompleted()).toMatchObject(
    range(2).map(() => ({ name: 'city/trips', returnvalue: { steps: 1 } })),
  );
});

it('fails the job of a step that fails, and keeps no secret in it', async () => {
  const { queue, nudge } = await oneActor(() => Promise.reject(new Error('No answer for k-123')));
  await nudge();
  await expect.poll(() => queue.getFailed(), PATIENTLY).toMatchObject([{ failedReason: 'No answer for …' }]);
  expect(JSON.stringify(await queue.getFailed())).not.toContain('k-123');
});

it.each([
  new Error('MISCONF Errors writing to the AOF file: No space left on device'),
  Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' }),
  Object.assign(new Error('could not extend file'), { code: '53100' }),
])('logs one sentence and no stack trace for a full disk: %s', async (error) => {
  const destination = new PassThrough({ encoding: 'utf8' });
  const { broker } = await runtimes.open({ databaseUrl: 'postgres://unused', log: createLogger({ destination }) });
  const worker = broker.work('write', () => Promise.reject(error));
  onTestFinished(() => worker.close());
  await broker.queue('write').addBulk(range(2).map(() => ({ name: 'city', data: { network: 'city' } })));
  await expect.poll(() => broker.queue('write').getFailedCount(), PATIENTLY).toBe(2);
  expect(JSON.parse(destination.read())).toEqual({
    level: 40,
    time: expect.any(Number),
    msg: `The write job city failed, and will be tried again: ${error.message}`,
  });
});

it('lets work gather in one delayed job, and keeps no job that found nothing to do', async () => {
  let steps = 0;
  const { queue, nudge } = await oneActor(async () => (++steps === 1 ? 'idle' : 'done'));
  for (const _ of range(3)) await nudge({ afterMs: 3_600_000 });
  expect(await queue.getDelayedCount()).toBe(1);
  await nudge({ afterMs: 1, reschedule: true });
  await expect.poll(() => queue.getJobCountByTypes('delayed', 'waiting', 'active', 'completed'), PATIENTLY).toBe(0);
  expect(steps).toBe(1);
});
