import type { LookupAddress } from 'node:dns';
import { expect, it, vi } from 'vitest';
import { rememberingLookup } from './lookup.ts';

const [OLD, NEW] = [[{ address: '127.0.0.1', family: 4 }], [{ address: '::1', family: 6 }]];

function withResolver() {
  const resolve = vi.fn<() => Promise<LookupAddress[]>>(() => new Promise(() => {}));
  const lookup = rememberingLookup(resolve);
  const ask = () =>
    new Promise((done) =>
      lookup('example.org', { all: true }, (error, addresses) => setImmediate(done, error ?? addresses)),
    );
  return { resolve, ask };
}

it('answers from memory while lookups hang, and starts no more of them', async () => {
  const { resolve, ask } = withResolver();
  resolve.mockResolvedValueOnce(OLD);
  expect([await ask(), await ask(), await ask()]).toEqual([OLD, OLD, OLD]);
  expect(resolve).toHaveBeenCalledTimes(2);
});

it('follows a change of address', async () => {
  const { resolve, ask } = withResolver();
  resolve.mockResolvedValueOnce(OLD).mockResolvedValueOnce(NEW);
  expect([await ask(), await ask(), await ask()]).toEqual([OLD, OLD, NEW]);
});

it('passes on a failure only for a name that it does not know', async () => {
  const { resolve, ask } = withResolver();
  const failure = new Error('ENOTFOUND');
  resolve.mockRejectedValueOnce(failure).mockResolvedValueOnce(OLD).mockRejectedValueOnce(failure);
  expect([await ask(), await ask(), await ask()]).toEqual([failure, OLD, OLD]);
});
