import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { inBursts } from './bursts.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout'] }));
afterEach(() => void vi.useRealTimers());

const nextTurn = () => new Promise(setImmediate);

it('holds up the first message after a lull, and no other', async () => {
  const handle = inBursts(50);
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

  await nextTurn();
  await nextTurn();
  handle(null, next);
  expect(next).toHaveBeenCalledTimes(9);
});
