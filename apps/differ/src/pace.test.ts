import { range } from '@linepulse/base';
import { readChanges } from '@linepulse/pipeline';
import { aSnapshot, EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { send, sendSnapshot } from '@linepulse/tools/testing/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';
import { createDiffer } from './differ.ts';

const runtimes = useRuntimes();

it('lets no feed race through a backlog ahead of another, nor end before it, and waits for none that has nothing', async () => {
  const runtime = await runtimes.open();
  for (const minute of range(7)) await sendSnapshot(runtime, aSnapshot(T + 60 * minute), 'fast');
  await send(runtime, { type: 'end', time: T, retire: false }, 'fast');
  for (const minute of range(6)) await sendSnapshot(runtime, aSnapshot(T + 60 * minute), 'slow');
  const [fast, slow] = ['fast', 'slow'].map((feed) => createDiffer(runtime, { network: 'city', feed }));
  for (const _ of range(7)) {
    while ((await fast?.()) === 'more');
    await slow?.();
  }
  const entries = await readChanges(runtime.broker, 'city', null);
  expect(
    entries.map(({ feed, type, time }) => (type === 'end' ? type : `${feed[0]}${(time - T) / 60}`)).join(' '),
  ).toBe('f0 s0 f1 f2 f3 s1 f4 s2 f5 s3 f6 s4 s5 end');
});

it('takes each snapshot of a network of many feeds at once, though it looks at the other feeds only now and then', async () => {
  const runtime = await runtimes.open();
  const feeds = range(25).map((index) => `feed-${index}`);
  const differs = feeds.map((feed) => createDiffer(runtime, { network: 'city', feed }));
  for (const time of [T, T + 20]) {
    for (const [index, feed] of feeds.entries()) {
      await sendSnapshot(runtime, aSnapshot(time), feed);
      while ((await differs[index]?.()) === 'more');
    }
  }
  const entries = await readChanges(runtime.broker, 'city', null);
  expect(entries.map(({ feed, time }) => [feed, time])).toEqual(
    [T, T + 20].flatMap((time) => feeds.map((feed) => [feed, time])),
  );
});
