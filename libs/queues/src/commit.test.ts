import { Records, range } from '@linepulse/model';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { describe, expect, it } from 'vitest';
import { Actor, Commit, isNewestConfig } from './index.ts';

const runtimes = useRuntimes();

async function open() {
  const { broker } = await runtimes.open({ databaseUrl: 'postgres://unused' });
  return { broker, redis: broker.redis, key: broker.keys('city').named };
}

describe('Commit', () => {
  it('writes nothing unless every fence holds', async () => {
    const { redis, key } = await open();
    await redis.hset(key('hash'), 'cursor', '1');
    const id = (await redis.xadd(key('stream'), '*', 'a', 'b')) ?? '';
    const write = () => new Commit().add('INCR', key('count'));

    expect(await write().expect(key('hash'), 'cursor', '0').run(redis)).toBeNull();
    expect(await write().expect(key('hash'), 'cursor', null).run(redis)).toBeNull();
    expect(await write().expectEntry(key('stream'), '1-1').run(redis)).toBeNull();
    const fenced = write().expect(key('hash'), 'cursor', '1').expect(key('hash'), 'absent', null);
    expect(await fenced.expectEntry(key('stream'), id).run(redis)).toEqual([1]);
  });

  it('writes more fields than Lua or a function call can take at once', async () => {
    const { redis, key } = await open();
    await new Commit().addChunked('HSET', key('hash'), range(300_000)).run(redis);
    expect(await redis.hlen(key('hash'))).toBe(150_000);
  });
});

describe('Actor', () => {
  async function twoProcesses() {
    const { redis, key } = await open();
    const place = { cursorKey: key('ledger'), cursorField: 'cursor', tableKey: key };
    const newActor = () => {
      const actor = new Actor(redis, place, () => ({ totals: new Records<number>() }));
      return (from: string | null, to: string, meanwhile?: () => Promise<unknown>) =>
        actor.advance({ from, to }, new Commit(), async ({ totals }) => {
          totals.set('__proto__', (totals.get('__proto__') ?? 0) + 1);
          await meanwhile?.();
        });
    };
    return { first: newActor(), second: newActor(), total: () => redis.hget(key('totals'), '__proto__') };
  }

  it('takes up where another process left off', async () => {
    const { first, second, total } = await twoProcesses();
    await first(null, 'a');
    await second('a', 'b');
    await first('b', 'c');
    expect(await total()).toBe('3');
  });

  it('lets a process that froze in mid-step overwrite nothing, and recover', async () => {
    const { first, second, total } = await twoProcesses();
    const whileFrozen = () => second(null, 'a').then(() => second('a', 'b'));
    expect(await first(null, 'a', whileFrozen)).toBeNull();
    expect(await total()).toBe('2');
    await first('b', 'c');
    expect(await total()).toBe('3');
  });
});

it('lets only the newest config of each role reconcile', async () => {
  const { broker } = await open();
  const verdicts = [];
  for (const revision of [1, 2, 1, 2]) verdicts.push(await isNewestConfig(broker, 'fetcher', revision));
  expect(verdicts).toEqual([true, true, false, true]);
  expect(await isNewestConfig(broker, 'aggregator', 1)).toBe(true);
});

it('refuses state from a later release', async () => {
  const { broker, options } = await runtimes.open();
  await broker.redis.set(`${broker.prefix}:format`, 99);
  await expect(runtimes.open(options)).rejects.toThrow('The state in Redis has format 99');
});
