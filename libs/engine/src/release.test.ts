import { expect, it } from 'vitest';
import { release } from './release.ts';

it('empties a large buffer, and leaves a small one that may share its memory', () => {
  const [large, small] = [Buffer.alloc(2 ** 21), Buffer.from('kept')];
  release(large);
  release(small);
  expect([large.length, String(small)]).toEqual([0, 'kept']);
});
