import { range } from '@linepulse/base';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Bursts } from './bursts.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout'] }));
afterEach(() => void vi.useRealTimers());

const nextIteration = () => new Promise(setImmediate);

it('holds up the first message after a lull, and no other', async () => {
  const { handle } = new Bursts(50);
  const next = vi.fn();
  handle(null, next);
  await nextIteration();
  expect(next).toHaveBeenCalledTimes(0);
  vi.advanceTimersByTime(50);
  for (let count = 2; count < 10; count++) {
    handle(null, next);
    expect(next).toHaveBeenCalledTimes(count);
    await nextIteration();
  }

  for (const _iteration of range(3)) await nextIteration();
  handle(null, next);
  expect(next).toHaveBeenCalledTimes(9);
});
