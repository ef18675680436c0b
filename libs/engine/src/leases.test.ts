import { range } from '@linepulse/base';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { describe, expect, it } from 'vitest';
import { Commit } from './commit.ts';
import { Leases, withLease } from './leases.ts';

const runtimes = useRuntimes();
const LAPSE_MS = 60_000;

async function open() {
  const { broker } = await runtimes.open({ databaseUrl: 'postgres://unused' });
  const { redis } = broker;
  const [key, count] = [broker.keys('city').named('leases'), broker.keys('city').named('count')];
  const age = (name: string, ms = LAPSE_MS) => redis.hincrby(key, `until:${name}`, -ms);
  return { redis, key, count, age, ann: new Leases(redis, key, LAPSE_MS), bob: new Leases(redis, key, LAPSE_MS) };
}

describe('Leases', () => {
  it('gives each name to the first who asks, until it lapses', async () => {
    const { ann, bob, age } = await open();
    await ann.take('a', 'b:c');
    const holders = async (...names: string[]) => Object.fromEntries(await bob.take(...names));
    expect(await holders('a', 'd')).toEqual({ a: ann.holder, 'b:c': ann.holder, d: bob.holder });
    await Promise.all([age('a'), age('b:c')]);
    expect(await holders('a')).toEqual({ a: bob.holder, d: bob.holder });
  });

  it.each(['take', 'renew'] as const)('lasts anew from a %s', async (method) => {
    const { ann, bob, age } = await open();
    await ann.take('a');
    await age('a', 0.6 * LAPSE_MS);
    await ann[method]('a');
    await age('a', 0.6 * LAPSE_MS);
    expect((await bob.take('a')).get('a')).toBe(ann.holder);
  });

  it('neither renews nor commits under a lease that another has had meanwhile', async () => {
    const { redis, count, ann, bob, age } = await open();
    const commitBy = (leases: Leases) => leases.release(new Commit(), 'a').add('INCR', count).run(redis);
    await ann.take('a');
    await age('a');
    await bob.take('a');
    expect([await commitBy(bob), await ann.renew('a'), await commitBy(ann)]).toEqual([true, false, false]);
    expect([await redis.get(count), (await ann.take()).size]).toEqual(['1', 0]);
  });

  it('is taken away only from the holder that is named', async () => {
    const { ann, bob } = await open();
    await ann.take('a');
    expect([await bob.takeFrom('another', 'a'), await bob.takeFrom(ann.holder, 'a')]).toEqual([false, true]);
    expect((await ann.take('a')).get('a')).toBe(bob.holder);
  });
});

describe('withLease', () => {
  it('lets nobody else in while the work lasts', async () => {
    const { redis, key } = await open();
    const others = () => Promise.all(range(3).map(() => withLease(redis, key, async () => 'in')));
    expect(await withLease(redis, key, others)).toEqual([null, null, null]);
  });

  it.each<[string, Parameters<typeof withLease>[2]]>([
    ['ends', async () => {}],
    ['fails', () => Promise.reject(new Error('No'))],
    ['fails before it has run its last commit', (lease) => Promise.reject(lease.lastCommit())],
  ])('gives the lease back when the work %s', async (_, work) => {
    const { redis, key } = await open();
    await Promise.allSettled([withLease(redis, key, work)]);
    expect(await withLease(redis, key, async () => 'in')).toBe('in');
  });
});
