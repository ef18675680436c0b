import { range } from '@linepulse/base';
import { unpackBatches } from '@linepulse/codecs';
import type { Snapshot } from '@linepulse/model';
import { anAlert, aSnapshot, aTrip, aVehicle } from '@linepulse/tools/testing/entities';
import { describe, expect, it } from 'vitest';
import { MAX_DEAD_LETTERS } from './dead-letters.ts';
import { type DiffOptions, diffEnd, diffSnapshot } from './diff.ts';
import { newDifferState } from './state.ts';

function newDiffer(options: DiffOptions = { heartbeatSeconds: 60, evictAfterPolls: 30 }) {
  const state = newDifferState();
  const diff = (time: number, content?: Partial<Snapshot>) => diffSnapshot(state, aSnapshot(time, content), options);
  const kinds = (time: number, content?: Partial<Snapshot>) =>
    diff(time, content).publication.changes.map(({ kind }) => kind);
  return { state, diff, kinds };
}

describe('fingerprints', () => {
  it.each([
    { behaviour: 'a new delay', change: { delay: 61 }, expected: ['changed'] },
    { behaviour: 'a new next stop', change: { stop: 's2' }, expected: ['changed'] },
    { behaviour: 'a new status', change: { status: 'upcoming' as const }, expected: ['changed'] },
    { behaviour: 'a new line', change: { line: 'r8' }, expected: ['changed'] },
    { behaviour: 'a new predicted time', change: { predictedTime: 5 }, expected: ['changed'] },
    { behaviour: 'only a new snapshot time', change: {}, expected: [] },
    { behaviour: 'only a new vehicle', change: { vehicleId: 'v2' }, expected: [] },
  ])('a trip with $behaviour gives $expected', ({ change, expected }) => {
    const { kinds } = newDiffer();
    expect(kinds(0, { trips: [aTrip('t1')] })).toEqual(['added']);
    expect(kinds(15, { trips: [aTrip('t1', change)] })).toEqual(expected);
  });

  it.each([
    { behaviour: 'a new timestamp in the same place', before: { time: 1 }, after: { time: 2 }, expected: ['changed'] },
    { behaviour: 'a new place at the same timestamp', before: { time: 1 }, after: { time: 1, lat: 61 }, expected: [] },
    { behaviour: 'no timestamp and a new place', before: {}, after: { lat: 61 }, expected: ['changed'] },
    { behaviour: 'no timestamp and the same place', before: {}, after: { speed: 3 }, expected: [] },
  ])('a vehicle with $behaviour gives $expected', ({ before, after, expected }) => {
    const { kinds } = newDiffer();
    kinds(0, { vehicles: [aVehicle('v9', before)] });
    expect(kinds(15, { vehicles: [aVehicle('v9', after)] })).toEqual(expected);
  });

  it('changes the same trip when it runs after it was cancelled', () => {
    const { diff } = newDiffer();
    diff(0, { trips: [aTrip('t1', { status: 'cancelled', stop: null, delay: null })] });
    expect(diff(20, { trips: [aTrip('t1')] }).publication.changes).toMatchObject([
      { kind: 'changed', value: { key: 't1~20260105', status: 'running', delay: 60 } },
    ]);
  });

  it('compares an alert by its whole content', () => {
    const { kinds } = newDiffer();
    const alerts = (end: number) => [anAlert('a1', { activePeriods: [{ start: 0, end }] })];
    expect([0, 0, 9].map((end, poll) => kinds(poll * 100, { alerts: alerts(end) }))).toEqual([
      ['added'],
      [],
      ['changed'],
    ]);
  });

  it('says where a vehicle moved from', () => {
    const { diff } = newDiffer();
    diff(0, { vehicles: [aVehicle('v9', { lat: 60, lon: 24 })] });
    const [change] = diff(15, { vehicles: [aVehicle('v9', { lat: 61, lon: 25 })] }).publication.changes;
    expect(change?.from).toEqual({ line: 'r7', lat: 60, lon: 24 });
  });
});

describe('heartbeats', () => {
  const steady = { trips: [aTrip('t1')] };

  it('beats at every poll of a 60 s feed that lands at 59.98 s', () => {
    const { kinds } = newDiffer();
    expect(range(4).flatMap((poll) => kinds(poll * 59.98, steady))).toEqual([
      'added',
      'heartbeat',
      'heartbeat',
      'heartbeat',
    ]);
  });

  it('beats 55 s after the last publication, and not at 54 s', () => {
    const { kinds } = newDiffer();
    expect([0, 54, 55, 109, 110].map((time) => kinds(time, steady))).toEqual([
      ['added'],
      [],
      ['heartbeat'],
      [],
      ['heartbeat'],
    ]);
  });

  it('beats for running trips only', () => {
    const { kinds } = newDiffer();
    const content = {
      trips: [aTrip('t1', { status: 'upcoming' })],
      vehicles: [aVehicle('v9')],
      alerts: [anAlert('a1')],
    };
    kinds(0, content);
    expect(kinds(600, content)).toEqual([]);
  });
});

describe('absence', () => {
  const present = { trips: [aTrip('t1')] };

  it('is missing at the first poll and removed at the thirtieth, however long they take', () => {
    const { kinds, state } = newDiffer();
    kinds(0, present);
    const seen = range(31).flatMap((poll) => kinds((poll + 1) * 3_600).map((kind) => [poll + 1, kind]));
    expect(seen).toEqual([
      [1, 'missing'],
      [30, 'removed'],
    ]);
    expect(state.trip.size).toBe(0);
    expect(kinds(200_000, present)).toEqual(['added']);
  });

  it('is changed when it returns as it was, and the count of polls starts again', () => {
    const { kinds } = newDiffer();
    const away = (from: number) => range(29).flatMap((poll) => kinds(from + poll));
    expect([kinds(0, present), away(1), kinds(30, present), away(31)].flat()).toEqual([
      'added',
      'missing',
      'changed',
      'missing',
    ]);
  });

  it('is one of 400 that go missing from an empty snapshot and come back changed, none removed or cancelled', () => {
    const { diff } = newDiffer();
    const trips = range(400).map((number) => aTrip(`t${number}`));
    const told = [trips, [], trips].map((listed, poll) => diff(poll * 20, { trips: listed }).publication.changes);
    expect(told).toMatchObject(
      ['added', 'missing', 'changed'].map((kind) =>
        trips.map(({ key }) => ({ kind, value: { key, status: 'running' } })),
      ),
    );
  });

  it('removes everything when a feed is retired, and nothing when a replay ends', () => {
    const { kinds, state } = newDiffer();
    kinds(0, present);
    expect(diffEnd(state, { time: 1, retire: false }).publication.changes).toEqual([]);
    expect(diffEnd(state, { time: 1, retire: true }).publication.changes.map(({ kind }) => kind)).toEqual([
      'missing',
      'removed',
    ]);
  });
});

describe('outcomes and dead letters', () => {
  const broken = (id: string, reason = 'undecodable') =>
    ({ entity: 'trip', outcome: 'error', reason, id, detail: '' }) as const;

  it('gives every entity exactly one outcome', () => {
    const { diff } = newDiffer();
    diff(0, { trips: [aTrip('same'), aTrip('later'), aTrip('gone')] });
    const rejects = [broken('bad'), { ...broken('twin'), outcome: 'skipped' } as const];
    const { outcomes } = diff(15, { trips: [aTrip('same'), aTrip('later', { delay: 90 }), aTrip('new')], rejects });
    expect(outcomes.trip).toEqual({ event: 2, unchanged: 1, skipped: 1, error: 1 });
  });

  it('files a broken entity once for each reason', () => {
    const { diff, state } = newDiffer();
    diff(0, { rejects: [broken('a')] });
    diff(15, { rejects: [broken('a'), broken('a', 'id-too-long')] });
    expect([...state.deadLetters].map(([, { reason, time }]) => [reason, time])).toEqual([
      ['undecodable', 0],
      ['id-too-long', 15],
    ]);
  });

  it('keeps only the newest dead letters', () => {
    const { diff, state } = newDiffer();
    diff(0, { rejects: [broken('old')] });
    diff(15, { rejects: range(2 * MAX_DEAD_LETTERS).map((number) => broken(`new-${number}`)) });
    expect([...state.deadLetters].map(([, { time }]) => time)).toEqual(Array(MAX_DEAD_LETTERS).fill(15));
  });
});

it('sends a line’s trips and vehicles to one shard, and tells the old shard of a trip that changed line', () => {
  const { diff } = newDiffer({ heartbeatSeconds: 60, evictAfterPolls: 30, shards: 16 });
  const batchesAt = (time: number, listed: Partial<Snapshot>) =>
    diff(time, listed).batches.map((batch) => unpackBatches([batch]));
  const content = { trips: [aTrip('t1'), aTrip('t2')], vehicles: [aVehicle('v9')] };
  const before = batchesAt(0, content);
  const home = before.findIndex(({ changes }) => changes.length > 0);
  expect(before[home]?.changes).toHaveLength(3);

  const after = batchesAt(15, { ...content, trips: [aTrip('t1', { line: 'r8' }), aTrip('t2')] });
  expect(after[home]?.departed).toMatchObject([{ tripId: 't1', line: 'r7' }]);
  expect(after.flatMap(({ changes }) => changes)).toMatchObject([{ kind: 'changed', value: { line: 'r8' } }]);
});

it('holds every field of what it published, whichever of them changed', () => {
  const { vehicleId: _vehicleId, calls, ...trip } = aTrip('t1', { added: false });
  const vehicle = aVehicle('v9', { trip, time: 1, isUnderWay: false });
  const withEach = <Value extends object>(value: Value, settled: string[]): Value[] =>
    Object.keys(value)
      .filter((field) => !settled.includes(field))
      .map((field) => ({ ...value, [field]: 7 }));

  for (const later of withEach({ ...trip, delay: 61 }, ['key', 'tripId', 'serviceDate'])) {
    const { state, diff } = newDiffer();
    for (const [poll, listed] of [trip, later].entries())
      diff(poll, { trips: [{ ...listed, vehicleId: null, calls }] });
    expect(state.trip.get(trip.key)?.value).toEqual(later);
  }
  const onOtherTrip = { ...vehicle, time: 2, trip: { ...trip, key: 'other' } };
  for (const later of [...withEach({ ...vehicle, time: 2 }, ['key', 'trip']), onOtherTrip]) {
    const { state, diff } = newDiffer();
    for (const [poll, listed] of [vehicle, later].entries()) diff(poll, { vehicles: [listed] });
    expect(state.vehicle.get('v9')?.value).toEqual(later);
  }
});
