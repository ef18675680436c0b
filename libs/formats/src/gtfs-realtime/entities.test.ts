import { range } from '@linepulse/base';
import { feedBody, type TripSpec } from '@linepulse/tools/testing/feeds';
import { march, readFeed } from '@linepulse/tools/testing/snapshots';
import { describe, expect, it } from 'vitest';
import { openFeed } from './feed.ts';
import { FEED_LIMITS } from './limits.ts';
import { readSnapshot } from './snapshot.ts';

const time = march('08:05');

/** A length-delimited field of under 128 bytes, for what no encoder will write. */
const field = (number: number, ...parts: (number[] | string)[]): number[] => {
  const bytes = parts.flatMap((part) => [...Buffer.from(part)]);
  return [(number << 3) | 2, bytes.length, ...bytes];
};
const TRIP_UPDATE = field(3, field(1, field(1, 'mixed')));
const LONGITUDE_ONLY = field(4, field(2, [0x15, 0, 0, 0xc8, 0x41]));

/** Reads a handmade entity amid 49 sound ones. */
function readAmongSound(...parts: number[][]) {
  const sound = (prefix: string, count: number) =>
    feedBody({ time, trips: range(count).map((index) => ({ tripId: `${prefix}${index}`, delay: 0 })) });
  const body = Buffer.concat([sound('a', 20), Buffer.from(field(2, ...parts)), sound('b', 29)]);
  return readSnapshot(openFeed(body), time, []).snapshot;
}

describe('a broken entity', () => {
  it.each([
    { fault: 'has no trip', parts: [field(1, 'x'), field(3)], entity: 'trip', id: 'x', detail: /field trip/ },
    {
      fault: 'has no latitude',
      parts: [field(1, 'x'), LONGITUDE_ONLY],
      entity: 'vehicle',
      id: 'x',
      detail: /latitude/,
    },
    { fault: 'has no id', parts: [TRIP_UPDATE], entity: 'trip', id: '#21', detail: /field id/ },
    { fault: 'overruns itself', parts: [[0x1a, 100]], entity: 'unknown', id: '#21', detail: /past the end/ },
    {
      fault: 'has a part that overruns',
      parts: [field(1, 'x'), field(3, [0x0a, 100])],
      entity: 'trip',
      id: 'x',
      detail: /past the end/,
    },
  ])('costs only itself when it $fault', ({ parts, entity, id, detail }) => {
    const { trips, rejects } = readAmongSound(...parts);
    expect(trips).toHaveLength(49);
    expect(rejects).toMatchObject([{ entity, outcome: 'error', id, detail: expect.stringMatching(detail) }]);
  });

  it('keeps its sound part', () => {
    const { trips, rejects } = readAmongSound(field(1, 'x'), TRIP_UPDATE, LONGITUDE_ONLY);
    expect(trips).toHaveLength(50);
    expect(rejects).toMatchObject([{ entity: 'vehicle', reason: 'missing-field' }]);
  });

  it.each<{ reason: string; trip: TripSpec }>([
    { reason: 'id-too-long', trip: { tripId: 'x'.repeat(FEED_LIMITS.idLength + 1) } },
    { reason: 'invalid-id', trip: { tripId: 't1', stops: [{ stop: 'A\0' }] } },
    { reason: 'entity-too-large', trip: { tripId: 't1', stops: Array(9000).fill({ stop: 'x'.repeat(500) }) } },
  ])('is an error named $reason', ({ reason, trip }) => {
    const longest = 'x'.repeat(FEED_LIMITS.idLength);
    const { trips, rejects } = readFeed({ time, trips: [trip, { tripId: longest }] }).snapshot;
    expect(trips).toMatchObject([{ tripId: longest }]);
    expect(rejects).toMatchObject([{ outcome: 'error', reason, id: 'trip-0' }]);
  });
});

describe('entities', () => {
  it('gives the same snapshot however they are numbered', () => {
    const numbered = (first: string, second: string) =>
      readFeed({
        time,
        trips: [
          { entityId: first, tripId: 't1' },
          { entityId: second, tripId: 't2' },
        ],
        vehicles: [
          { entityId: first, id: 'v1' },
          { entityId: second, id: 'v2' },
        ],
      }).snapshot;
    expect(numbered('0', '0')).toEqual(numbered('7', '8'));
    expect(numbered('0', '0').trips).toHaveLength(2);
  });

  it('reads both a trip update and a position from one', () => {
    const trip = { tripId: 't1' };
    const { snapshot } = readFeed({ time, entities: [{ id: '1', tripUpdate: { trip }, vehicle: { trip } }] });
    expect([snapshot.trips.length, snapshot.vehicles.length]).toEqual([1, 1]);
  });

  it('ignores private extensions of every wire type', () => {
    const extensions = [
      [0xc8, 0x3e, 1],
      [0x49, ...range(8)],
      field(10, 'text'),
      [0x5b, 0x08, 1, 0x5c],
      [0x65, ...range(4)],
    ];
    const update = field(3, ...extensions, field(1, field(1, 'mixed'), ...extensions));
    expect(readAmongSound(field(1, 'x'), ...extensions, update).trips).toHaveLength(50);
  });

  it('skips those that are deleted, name no trip, or hold something else', () => {
    const { trips, rejects } = readFeed({
      time,
      trips: [
        { entityId: 'no start', line: 'r7' },
        { entityId: 'no route', startTime: '08:00:00' },
      ],
      entities: [
        { id: 'gone', isDeleted: true, tripUpdate: { trip: { tripId: 't1' } } },
        { id: 'detour', shape: { shapeId: 's' } },
      ],
    }).snapshot;
    expect(trips).toEqual([]);
    expect(rejects.map(({ id, outcome, reason }) => [id, outcome, reason])).toEqual([
      ['no start', 'skipped', 'unnamed-trip'],
      ['no route', 'skipped', 'unnamed-trip'],
      ['gone', 'skipped', 'deleted-entity'],
      ['detour', 'skipped', 'other-entity'],
    ]);
  });

  it('reads empty values as absent, and a delay of 0 as a delay', () => {
    const stops = [
      { stop: 'A', arrival: {} },
      { stop: 'B', time: 0 },
      { stop: '', delay: 0 },
    ];
    const { trips } = readFeed({ time, trips: [{ tripId: 't1', line: '', stops }] }).snapshot;
    expect(trips).toMatchObject([{ line: null, status: 'running', stop: null, delay: 0 }]);
  });

  it('tells milliseconds from seconds field by field', () => {
    const stops = [{ stop: 'A', arrival: { time: (time + 10) * 1000 }, departure: { time: time + 20 } }];
    const { snapshot } = readFeed({
      time,
      trips: [{ tripId: 't1', stops }],
      vehicles: [{ id: 'v1', time: time * 1000 }],
    });
    expect(snapshot.trips[0]?.calls).toMatchObject([{ arrival: time + 10, departure: time + 20 }]);
    expect(snapshot.vehicles).toMatchObject([{ time }]);
  });

  it('takes a snapshot with nothing in it', () => {
    expect(readFeed({ time })).toMatchObject({ snapshot: { trips: [], rejects: [] }, findings: [] });
  });
});
