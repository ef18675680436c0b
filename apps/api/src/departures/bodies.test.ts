import { range } from '@linepulse/base';
import { networkWith } from '@linepulse/tools/testing/departures';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';

const runtimes = useRuntimes();

const bodyOf = (count: number, time: number, delay: number) => ({
  time,
  trips: range(count).map((trip) => ({
    tripId: `t${trip}`,
    stops: [{ stop: `s${trip}`, sequence: 5, time: T + 300 + delay, delay }],
  })),
});

it('answers from the last large snapshot only while the next is indexed', async () => {
  const { accept, board } = await networkWith(runtimes, null);
  const [before, after] = [['t0 s0 08:05:00 predicted 0'], ['t0 s0 08:06:00 predicted 60']];
  await accept(bodyOf(5_001, T, 0));
  expect(await board('stop=s0')).toEqual(before);

  await accept(bodyOf(5_001, T + 20, 60));
  expect([before, after]).toContainEqual(await board('stop=s0'));
  await expect.poll(() => board('stop=s0'), PATIENTLY).toEqual(after);
});
