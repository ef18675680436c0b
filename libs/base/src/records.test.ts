import { describe, expect, it } from 'vitest';
import { range } from './collections.ts';
import { AS_IS, fields, listOf, mapOf, optional, orNull, RECORD_KEY } from './packing.ts';
import { Records, SHAPE_KEY, SharedRecords } from './records.ts';

describe('a packed record', () => {
  interface Stop {
    id: string;
    delay: number | null;
  }
  interface Trip {
    key: string;
    next: Stop | null;
    passed: Stop[];
    added?: boolean | undefined;
    delays: Map<string, number>;
  }
  const STOP = fields<Stop>({ id: AS_IS, delay: AS_IS });
  const TRIP = fields<Trip>({
    key: RECORD_KEY,
    next: orNull(STOP),
    passed: listOf(STOP),
    added: optional(),
    delays: mapOf(),
  });
  const bare: Trip = { key: 't1', next: null, passed: [], delays: new Map() };
  const full: Trip = {
    key: 't1',
    next: { id: 'B', delay: null },
    passed: [{ id: 'A', delay: -4 }],
    added: false,
    delays: new Map([['__proto__', 0]]),
  };

  it.each([
    { trip: bare, stored: '[0,null,[],null,[]]' },
    { trip: full, stored: '[0,["B",null],[["A",-4]],false,[["__proto__",0]]]' },
  ])('is stored as $stored, and comes back as it was', ({ trip, stored }) => {
    const [before, after] = [new Records(TRIP), new Records(TRIP)];
    before.set('t1', trip);
    expect(before.stored('t1')).toBe(stored);
    after.restore(Object.fromEntries(before.storedTable()));
    expect(after.get('t1')).toEqual(trip);
  });

  it('is read by code that has other fields, which then stores the whole table anew', () => {
    const earlierStop = fields<{ platform: string; id: string }>({ platform: AS_IS, id: AS_IS });
    const [stop, table] = [{ platform: '2', id: 'A' }, new Records(TRIP)];
    const earlier = new Records(
      fields<{ passed: (typeof stop)[]; colour: string }>({ passed: listOf(earlierStop), colour: AS_IS }),
    );
    earlier.set('t1', { passed: [stop], colour: 'red' });
    table.restore(Object.fromEntries(earlier.storedTable()));
    expect([...table]).toEqual([['t1', { ...bare, passed: [{ id: 'A', delay: null }] }]]);
    expect([...table.takeTouched()]).toEqual(['t1', SHAPE_KEY]);
  });

  it('is read from a table that had no packing', () => {
    const table = new Records(TRIP);
    table.restore({ t1: JSON.stringify({ next: full.next, passed: full.passed }) });
    expect(table.get('t1')).toEqual({ ...bare, next: full.next, passed: full.passed });
  });

  it('leaves no shape behind in an emptied table', () => {
    const table = new Records(TRIP);
    table.set('t1', bare);
    table.delete('t1');
    expect([...table.takeTouched()].map((key) => table.stored(key))).toEqual([undefined, undefined]);
  });
});

it('gives each feed the shared records that it has now', () => {
  const records = new SharedRecords<string[]>((feeds) => feeds);
  records.restore({ restored: '["a"]' });
  records.set('both', ['a', 'b']);
  records.set('handed over', ['a']);
  records.set('handed over', ['b']);
  records.set('deleted', ['a']);
  records.delete('deleted');
  const keysOf = (feed: string) => records.ofFeed(feed).map(([key]) => key);
  expect([keysOf('a'), keysOf('b'), keysOf('c')]).toEqual([['restored', 'both'], ['both', 'handed over'], []]);
});

it('names every record that has changed or gone, also when nearly all have', () => {
  const records = new Records<number>();
  const keys = range(2_000).map(String);
  records.restore(Object.fromEntries(keys.map((key) => [key, '0'])));
  records.delete('0');
  for (const key of keys.slice(2)) records.touch(key);
  records.delete('1999');
  records.set('new', 1);
  expect([...records.takeTouched()]).toEqual(expect.arrayContaining(['0', ...keys.slice(2), 'new']));
  records.touch('1');
  expect([...records.takeTouched()]).toEqual(['1']);
});
