import { Records, range } from '@linepulse/base';
import { isNewestConfig } from '@linepulse/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { describe, expect, it } from 'vitest';
import { Actor } from './actor.ts';
import { Commit } from './commit.ts';
import { readTogether } from './read-together.ts';
import { StoredState } from './stored-state.ts';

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

    expect(await write().expect(key('hash'), 'cursor', '0').run(redis)).toBe(false);
    expect(await write().expect(key('hash'), 'cursor', null).run(redis)).toBe(false);
    expect(await write().expectEntry(key('stream'), '1-1').run(redis)).toBe(false);
    const fenced = write().expect(key('hash'), 'cursor', '1').expect(key('hash'), 'absent', null);
    expect(await fenced.expectEntry(key('stream'), id).run(redis)).toBe(true);
    expect(await redis.get(key('count'))).toBe('1');
  });

  it('keeps an attached value only if the commit holds', async () => {
    const { redis, key } = await open();
    await new Commit().attach(key('kept'), Buffer.from('a')).run(redis);
    await new Commit().attach(key('lost'), Buffer.from('b')).expect(key('hash'), 'field', 'other').run(redis);
    expect([await redis.get(key('kept')), await redis.ttl(key('kept'))]).toEqual(['a', -1]);
    expect(await redis.ttl(key('lost'))).toBeGreaterThan(0);
  });

  it('sets two keys to one attached value, though the first is renamed', async () => {
    const { redis, key } = await open();
    const value = Buffer.from('a');
    await new Commit()
      .attach(key('one'), value)
      .rename(key('one'), key('first'))
      .attach(key('second'), value)
      .run(redis);
    expect([await redis.mget(key('first'), key('second')), await redis.ttl(key('second'))]).toEqual([['a', 'a'], -1]);
  });

  it('writes more fields than Lua or a function call can take at once', async () => {
    const { redis, key } = await open();
    await new Commit().addChunked('HSET', key('hash'), range(300_000)).run(redis);
    expect(await redis.hlen(key('hash'))).toBe(150_000);
  });

  it('passes any bytes and text on as they are, in order, over thousands of commands', async () => {
    const { redis, key } = await open();
    const odd = ['', 'ä€😀\0\r\n', -1.5, Buffer.from(range(256)), Buffer.alloc(0), Buffer.alloc(600_000, 0xdc)];
    const values = [...odd, ...range(9_000), ...odd];
    const commit = new Commit();
    for (const value of values) commit.add('RPUSH', key('lïst'), value);
    await commit.run(redis);
    const bytes = values.map((value) => Buffer.from(Buffer.isBuffer(value) ? value : String(value)));
    const stored = await redis.lrangeBuffer(key('lïst'), 0, -1);
    expect(stored.map((each) => each.toString('hex'))).toEqual(bytes.map((each) => each.toString('hex')));
  });

  it('runs with no commands', async () => {
    const { redis, key } = await open();
    expect(await new Commit().expect(key('hash'), 'absent', null).run(redis)).toBe(true);
  });
});

describe('Actor', () => {
  const newState = () => ({ totals: new Records<number>(), steps: new Records<number>() });
  const count = (state: ReturnType<typeof newState>, name: string) => {
    state.totals.set(name, (state.totals.get(name) ?? 0) + 1);
    state.steps.set('all', (state.steps.get('all') ?? 0) + 1);
  };

  async function twoProcesses(journalSteps = 0) {
    const { redis, key } = await open();
    const stored = new StoredState<ReturnType<typeof newState>, null>(newState, key, {
      key: key('journal'),
      covers: ['totals'],
      redo: (state, { parts }) => count(state, parts.join('')),
    });
    const newActor = () => {
      const actor = new Actor(redis, { key: key('offsets'), field: 'cursor' }, stored);
      return (from: string | null, to: string, meanwhile?: () => Promise<unknown>) =>
        actor.advance({ from, to }, new Commit(), async (state) => {
          count(state, '__proto__\n');
          await meanwhile?.();
          const parts = ['__proto', '', '__\n'].map((text) => Buffer.from(text));
          return { note: null, parts, isLast: journalSteps === 0, share: 2 / journalSteps };
        });
    };
    const load = async () => (await stored.restore(await readTogether(redis, (reads) => stored.read(reads)))).state;
    const total = () => redis.hget(key('totals'), '__proto__\n');
    return { first: newActor(), second: newActor(), total, load, dropJournal: () => redis.del(key('journal')) };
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
    expect(await first(null, 'a', whileFrozen)).toBe(false);
    expect(await total()).toBe('2');
    await first('b', 'c');
    expect(await total()).toBe('3');
  });

  it('stores its tables when the journal is full, and loads whole at every step', async () => {
    const { first, total, load } = await twoProcesses(2);
    const seen = [];
    for (const step of range(5)) {
      await first(step === 0 ? null : `${step - 1}`, `${step}`);
      const { totals, steps } = await load();
      seen.push([Number(await total()), totals.get('__proto__\n'), steps.get('all')]);
    }
    expect(seen).toEqual([1, 1, 1, 4, 4].map((inHash, step) => [inHash, step + 1, step + 1]));
  });

  it('does not trust its copy when the journal is not as it left it', async () => {
    const { first, dropJournal } = await twoProcesses(2);
    await first(null, 'a');
    await first('a', 'b');
    await dropJournal();
    expect(await first('b', 'c')).toBe(false);
    expect(await first('b', 'c')).toBe(true);
  });
});

it('lets only the newest config of each role reconcile', async () => {
  const { broker } = await open();
  const verdicts = [];
  for (const revision of [1, 2, 1, 2]) verdicts.push(await isNewestConfig(broker, 'fetcher', revision));
  expect(verdicts).toEqual([true, true, false, true]);
  expect(await isNewestConfig(broker, 'aggregator', 1)).toBe(true);
});

it.each([1, 99])('refuses state of format %i', async (version) => {
  const { broker, options } = await runtimes.open();
  await broker.redis.set(`${broker.prefix}:format`, version);
  await expect(runtimes.open(options)).rejects.toThrow(`The state in Redis has format ${version},`);
});
