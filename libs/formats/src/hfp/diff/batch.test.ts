import { range } from '@linepulse/base';
import type { Diff } from '@linepulse/diff';
import { DAY } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import { type HfpOptions, hfpMessage, HFP_START as START } from '@linepulse/tools/testing/hfp';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { newFeedState } from '../../index.ts';
import type { RawMessage } from '../lines.ts';
import { HfpReader } from '../reader.ts';
import { cutPendingHfp, diffHfp } from './batch.ts';

const OPTIONS = { heartbeatSeconds: 60, evictAfterPolls: 30 };
const OTHER = { vehicle: '0012/00423', fields: { start: '07:50' } };

/** Times here count from the trip's planned start. */
const at = (seconds: number, options: HfpOptions = {}) =>
  hfpMessage(START + seconds, { ...options, receivedAt: START + (options.receivedAt ?? seconds) });

/** State as another process would find it, with only what was stored. */
function restarted(state: ReturnType<typeof newFeedState>, stored: Map<string, string | undefined>) {
  const fresh = newFeedState();
  for (const [table, records] of Object.entries(state)) {
    for (const key of records.takeTouched()) stored.set(JSON.stringify([table, key]), records.stored(key));
  }
  for (const [table, records] of Object.entries(fresh)) {
    const rows = [...stored].reverse().map(([name, json]) => [...JSON.parse(name), json]);
    records.restore(Object.fromEntries(rows.filter((row) => row[0] === table && row[2]).map((row) => row.slice(1))));
  }
  return fresh;
}

function run(batches: RawMessage[][], timetables: Timetable[] = []) {
  const stored = new Map<string, string | undefined>();
  let state = newFeedState();
  const diffs: Diff[] = batches.flatMap((messages) => {
    state = restarted(state, stored);
    return diffHfp(state, new HfpReader().read(messages, timetables), OPTIONS);
  });
  const publications = [...diffs, ...cutPendingHfp(state, OPTIONS)].map(({ publication }) => publication);
  const changes = publications.flatMap(({ time, changes }) =>
    changes.map((change) => ({ ...change, time: time - START })),
  );
  const count = (outcome: keyof Diff['outcomes']['vehicle']) =>
    diffs.reduce((sum, diff) => sum + diff.outcomes.vehicle[outcome], 0);
  return {
    state,
    outcomes: {
      event: count('event'),
      unchanged: count('unchanged'),
      skipped: count('skipped'),
      error: count('error'),
    },
    snapshots: publications.flatMap(({ type, time }) => (type === 'snapshot' ? time - START : [])),
    trips: changes.flatMap((change) =>
      change.entity === 'trip' ? { ...change.value, kind: change.kind, at: change.time } : [],
    ),
    vehicles: changes.flatMap((change) => (change.entity === 'vehicle' ? { ...change.value, kind: change.kind } : [])),
    calls: publications.flatMap(({ passages }) => passages.flatMap(({ calls }) => calls)),
  };
}

describe('vehicles', () => {
  it('change once for a message that comes four times, and not for an older one', () => {
    const { vehicles, outcomes } = run([[at(10), at(10), at(10), at(10), at(9, { receivedAt: 10 })]]);
    expect(vehicles).toMatchObject([{ kind: 'added', key: '0018/00423', delay: 60, time: START + 10, line: 'r1' }]);
    expect(outcomes).toEqual({ event: 1, unchanged: 4, skipped: 0, error: 0 });
  });

  it('are two for coupled units, which make one journey', () => {
    const { vehicles, trips } = run([[at(10), at(11, { vehicle: '0018/00424', fields: { dl: -61 } })]]);
    expect(vehicles.map(({ key, trip }) => [key, trip?.key])).toEqual([
      ['0018/00423', trips[0]?.key],
      ['0018/00424', trips[0]?.key],
    ]);
    expect(trips).toMatchObject([{ delay: 61 }]);
  });

  it.each([DAY, -DAY])('with a clock that is %i s off block nothing and cut nothing', (error) => {
    const { vehicles, outcomes, snapshots } = run([[at(6), at(7 + error, { receivedAt: 7 }), at(8)]]);
    expect(vehicles.map(({ time }) => time)).toEqual([START + 6, START + 8]);
    expect([outcomes.skipped, snapshots]).toEqual([1, [15]]);
  });

  it('leave after five minutes of silence, and are removed thirty snapshots later', () => {
    const kindsAfter = (seconds: number) =>
      run([[at(10), ...range(seconds / 10).map((step) => at(10 + 10 * step, OTHER))]])
        .vehicles.filter(({ key }) => key === '0018/00423')
        .map(({ kind }) => kind);
    expect(kindsAfter(300)).toEqual(['added']);
    expect(kindsAfter(320)).toEqual(['added', 'missing']);
    expect(kindsAfter(800)).toEqual(['added', 'missing', 'removed']);
  });

  it('of a recording played years later appear, with their trips dated by receipt', () => {
    const late = (seconds: number, dl: number) => at(seconds, { receivedAt: 1_000 * DAY + 6, fields: { dl } });
    const { vehicles, trips } = run([[late(10, -1), late(DAY, -2), late(100, -3), late(100, -3)]]);
    expect(vehicles.map(({ time }) => time)).toEqual([START + 10, START + DAY, START + 100]);
    expect(trips.at(-1)).toMatchObject({ status: 'running', delay: 3, at: 1_000 * DAY + 15 });
  });
});

describe('snapshots', () => {
  it('hold a trip as it stood at their time, from what came by five seconds later', () => {
    const sent = (seconds: number, receivedAt: number) => at(seconds, { receivedAt, fields: { dl: -seconds } });
    const { trips } = run([[sent(10, 10), sent(14, 19), sent(16, 19.5), sent(29, 35)]]);
    expect(trips.map(({ at, delay }) => [at, delay])).toEqual([
      [15, 14],
      [30, 16],
      [45, 29],
    ]);
  });

  it('stop a minute into an outage, however long it is', () => {
    const later = 3_000 * DAY;
    const { snapshots, trips, vehicles, state } = run([[at(10), at(later + 10, OTHER)]]);
    expect(snapshots).toEqual([15, 30, 45, 60, later + 15]);
    expect(trips.map(({ kind, at }) => [kind, at])).toContainEqual(['missing', 75]);
    expect(vehicles.map(({ kind }) => kind)).toEqual(['added', 'missing', 'added']);
    expect(state.journeys.size).toBe(1);
  });

  it('do not depend on batches, repeats or restarts', () => {
    const step = fc.record({
      wait: fc.constantFrom(0, 0.4, 1, 3, 7, 20, 290),
      age: fc.constantFrom(0, 0, 0, 4, 12, 70, -30, -DAY, DAY),
      event: fc.constantFrom('VP', 'VP', 'VP', 'ARS', 'PDE', 'DEP', 'PAS', 'DOO'),
      vehicle: fc.constantFrom('1/1', '1/2', '2/1'),
      nextStop: fc.constantFrom('A', 'B', 'EOL'),
      fields: fc.record({
        dl: fc.integer({ min: -90, max: 90 }),
        start: fc.constantFrom('08:00', '08:10'),
        stop: fc.constantFrom('A', 'B'),
      }),
      endsBatch: fc.boolean(),
    });
    const property = fc.property(fc.array(step, { minLength: 1, maxLength: 60, size: 'max' }), (steps) => {
      let receivedAt = 0;
      const batches: RawMessage[][] = [[]];
      for (const { wait, age, endsBatch, ...options } of steps) {
        receivedAt += wait;
        batches.at(-1)?.push(at(receivedAt - age, { ...options, receivedAt }));
        if (endsBatch) batches.push([]);
      }
      const told = ({ state: _state, vehicles, trips, ...rest }: ReturnType<typeof run>) => ({
        ...rest,
        vehicles: vehicles.toSorted((one, other) => one.key.localeCompare(other.key)),
        trips: trips.toSorted((one, other) => one.key.localeCompare(other.key)),
      });
      const whole = told(run([batches.flat()]));
      expect(told(run(batches))).toEqual(whole);
      expect(Object.values(whole.outcomes).reduce((sum, count) => sum + count)).toBe(steps.length);
      const twice = told(run([batches.flat().flatMap((message) => [message, message])]));
      expect({ ...twice, outcomes: null }).toEqual({ ...whole, outcomes: null });
    });
    fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 150 });
  });
});

const timetable = await timetableFrom({
  timeZone: 'Europe/Helsinki',
  calls: { t1: 'A 08:00, B 08:05' },
  stops: [{ stop_id: 'A' }, { stop_id: 'B', parent_station: 'S' }, { stop_id: 'S', location_type: 1 }],
});

describe('a journey', () => {
  const waiting = { nextStop: 'A' };
  it.each([
    ['upcoming before its start', [at(-50, waiting)], [], { status: 'upcoming', stop: 'A' }],
    ['running from its start', [at(-5, waiting)], [], { status: 'running', delay: 60, startTime: '08:00:00' }],
    ['running once its next stop changes', [at(-51, waiting), at(-50)], [], { status: 'running' }],
    [
      'running once it moves off',
      [at(-50, { ...waiting, event: 'PDE', fields: { stop: 'A' } })],
      [],
      { status: 'running' },
    ],
    [
      'running past the first stop of its timetable',
      [at(-50)],
      [timetable],
      { status: 'running', tripId: 't1', station: 'S' },
    ],
    [
      'finished at the end of the line',
      [at(10, { nextStop: 'EOL' })],
      [],
      { status: 'finished', stop: null, delay: null },
    ],
    ['implausible an hour early', [at(10, { fields: { dl: 3_600 } })], [], { status: 'implausible', delay: null }],
    ['not on time without a delay', [at(10, { fields: { dl: null } })], [], { status: 'running', delay: null }],
  ])('is %s', (_case, messages, timetables, expected) => {
    expect(run([messages], timetables).trips).toMatchObject([expected]);
  });

  it('counts once when a timetable arrives on its way', () => {
    const [state, reader] = [newFeedState(), new HfpReader()];
    diffHfp(state, reader.read([at(10), at(21)], []), OPTIONS);
    diffHfp(state, reader.read([at(22), at(36)], [timetable]), OPTIONS);
    const live = [...state.trip].filter(([, { missingSince }]) => missingSince === null);
    expect(live.map(([key]) => key)).toEqual(['t1~20260310']);
  });
});

describe('stop events', () => {
  const event = (name: string, seconds: number, vehicle?: string) =>
    at(seconds, { event: name, vehicle, fields: { stop: 'B' } });
  it.each([
    ['a stop', [event('ARS', 10), event('PDE', 20), event('DEP', 27)], 10, 20],
    ['a stop with no PDE', [event('ARS', 10), event('DEP', 27)], 10, 27],
    ['events out of order', [event('DEP', 27), event('PDE', 20), event('ARS', 10)], 10, 20],
    ['a stop passed', [event('PAS', 10), event('DEP', 12)], 10, 10],
    ['coupled units', [event('ARS', 10), event('ARS', 12, '1/2'), event('PDE', 20), event('PDE', 21, '1/2')], 10, 20],
  ])('give one call for %s', (_case, messages, arrival, departure) => {
    const { calls, vehicles } = run([messages], [timetable]);
    expect(calls.at(-1)).toEqual({
      stop: 'B',
      sequence: 2,
      arrival: START + arrival,
      departure: START + departure,
      skipped: false,
    });
    expect(vehicles).toEqual([]);
  });
});

describe('clocks that lead', () => {
  /** Three vehicles, each heard once a second for 90 s. */
  const fleet = (leadOf: (vehicle: number, second: number) => number) =>
    range(90).map((second) =>
      range(3).map((vehicle) => at(second + leadOf(vehicle, second), { vehicle: `1/${vehicle}`, receivedAt: second })),
    );

  it.each([61, 120, 900])('keeps the vehicles and trips of a feed that leads by %i s', (lead) => {
    const { outcomes, snapshots, vehicles } = run(fleet(() => lead));
    expect(outcomes).toMatchObject({ skipped: 15, event: 255 });
    expect(vehicles.at(-1)?.time).toBe(START + 89 + lead);
    expect(snapshots).toEqual([15, 30, 45, 60, 75, 90]);
    expect(run([fleet(() => lead).flat()]).outcomes).toEqual(outcomes);
  });

  it('believes neither one clock against the rest, nor a lead of over 15 minutes', () => {
    expect(run(fleet((vehicle) => (vehicle === 0 ? 120 : 0))).outcomes).toMatchObject({ skipped: 90, event: 180 });
    expect(run(fleet(() => 901)).outcomes).toMatchObject({ skipped: 270, event: 0 });
  });

  it('follows the vehicles again soon after the clocks are set right', () => {
    expect(run(fleet((_, second) => (second < 45 ? 600 : 0))).vehicles.at(-1)?.time).toBe(START + 89);
  });
});
