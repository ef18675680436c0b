import { range } from '@linepulse/base';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { type TestRuntime, useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';
import { runActors } from './actors.ts';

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
      runActors(runtime, {
        queue: 'aggregate',
        sweepEveryMs: 500,
        hasState: true,
        withWork: () => SHARDS.filter(({ shard }) => !takenBy.has(shard)),
        create:
          ({ shard }) =>
          async () => {
            if (failing.has(name)) throw new Error('It cannot reach something');
            takenBy.set(shard, name);
            return false;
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
