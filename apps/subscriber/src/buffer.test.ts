import { range } from '@linepulse/base';
import { HFP_LIMITS } from '@linepulse/formats/hfp';
import { expect, it } from 'vitest';
import { MessageBuffer } from './buffer.ts';

it('gives its messages in order, in batches that stay the same until they are removed', () => {
  const buffer = new MessageBuffer(2 ** 20);
  const add = (number: number) => buffer.add(number, 't', Buffer.from('{}'));
  const next = () => [...buffer.nextBatch()].map(({ receivedAtMs }) => receivedAtMs);
  const full = HFP_LIMITS.batchMessages;
  range(full + 1).forEach(add);
  expect(next()).toEqual(range(full));
  buffer.removeBatch();
  expect(next()).toEqual([full]);
  add(full + 1);
  expect([next(), buffer.size]).toEqual([[full], 2]);
  buffer.removeBatch();
  expect(next()).toEqual([full + 1]);
});

it('counts only what it keeps of a message that is far too long', () => {
  const buffer = new MessageBuffer(2 ** 20);
  for (const number of range(10)) buffer.add(number, 't', Buffer.alloc(2 ** 20));
  expect([buffer.size, buffer.dropped]).toEqual([10, 0]);
});
