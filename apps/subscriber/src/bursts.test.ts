import { range } from '@linepulse/base';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Bursts } from './bursts.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout'] }));
afterEach(() => void vi.useRealTimers());

const nextTurn = () => new Promise(setImmediate);

it('holds up the first message after a lull, and no other', async () => {
  const { handle } = new Bursts(50);
  const next = vi.fn();
  handle(null, next);
  await nextTurn();
  expect(next).toHaveBeenCalledTimes(0);
  vi.advanceTimersByTime(50);
  for (let turn = 2; turn < 10; turn++) {
    handle(null, next);
    expect(next).toHaveBeenCalledTimes(turn);
    await nextTurn();
  }

  for (const _turn of range(3)) await nextTurn();
  handle(null, next);
  expect(next).toHaveBeenCalledTimes(9);
});
