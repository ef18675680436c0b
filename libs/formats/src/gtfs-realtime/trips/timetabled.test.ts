import type { StopSpec, TripSpec } from '@linepulse/tools/testing/feeds';
import { march, readFeed } from '@linepulse/tools/testing/snapshots';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';

const timetable = await timetableFrom({
  calls: {
    t1: 'A 08:00, B 08:10, C 08:20',
    dwelling: 'A 07:58 08:00, B 08:08 08:10, C 08:20 08:25',
    blank: 'A 08:00:00, B, D, C 08:10:00',
    loop: 'A 08:00, B 08:10, A 08:20',
    eight: 'A 08:00, B 08:10, C 08:20, B2 08:30, D 08:40, B 08:50, A 09:00',
  },
  stops: [
    ...['A', 'C', 'D'].map((stop_id) => ({ stop_id })),
    { stop_id: 'Central', location_type: 1 },
    ...['B', 'B2', 'B3'].map((stop_id) => ({ stop_id, parent_station: 'Central' })),
  ],
});

const read = (clock: string, trip: TripSpec) =>
  readFeed({ time: march(clock), trips: [{ tripId: 't1', ...trip }] }, timetable);
const tripAt = (clock: string, stops: StopSpec[], trip: TripSpec = {}) =>
  read(clock, { stops, ...trip }).snapshot.trips[0];

const skipped = (stop: string): StopSpec => ({ stop, relationship: 'SKIPPED' });
const noData = (stop: string): StopSpec => ({ stop, relationship: 'NO_DATA' });
const NO_STOP = { stop: null, station: null, delay: null };

describe('step 3: blank timetable times', () => {
  it('measures against times spread evenly between the stops around them', () => {
    expect(tripAt('08:01', [{ stop: 'B', time: march('08:04') }], { tripId: 'blank' })?.delay).toBe(40);
    expect(tripAt('08:01', [{ stop: 'D', time: march('08:07') }], { tripId: 'blank' })?.delay).toBe(20);
  });
});

describe('step 4: matching stop updates', () => {
  it.each<[string, StopSpec]>([
    ['its sequence alone', { sequence: 2 }],
    ['its stop alone', { stop: 'B' }],
    ['another platform', { stop: 'B3' }],
    ['another platform and its sequence', { stop: 'B3', sequence: 2 }],
    ['its station', { stop: 'Central' }],
    ["its stop and another stop's sequence", { stop: 'B', sequence: 1 }],
    ['its stop and an unknown sequence', { stop: 'B', sequence: 70 }],
  ])('finds a call by %s', (_, named) => {
    const trip = tripAt('08:05', [{ ...named, time: march('08:13') }]);
    expect(trip).toMatchObject({ stop: 'B', station: 'Central', delay: 180 });
  });

  /** The sequence of each call that the updates matched. */
  const matched = (tripId: string, stops: StopSpec[]) =>
    tripAt(
      '10:00',
      stops.map((stop) => ({ delay: 0, ...stop })),
      { tripId },
    )?.calls.map(({ sequence }) => sequence);

  it('takes the calls after the last match', () => {
    expect(matched('loop', [{ stop: 'B' }, { stop: 'A' }])).toEqual([2, 3]);
    expect(matched('loop', [{ stop: 'A' }, { stop: 'B' }, { stop: 'A' }])).toEqual([1, 2, 3]);
  });

  it('prefers a call at the very stop to one in its station', () => {
    expect(matched('eight', [{ stop: 'B2', time: march('08:10') }])).toEqual([4]);
  });

  it("then prefers a call after which the next update's station still comes", () => {
    expect(matched('eight', [{ stop: 'B', time: march('08:45') }, { stop: 'D' }])).toEqual([2, 5]);
  });

  it("then the call planned nearest the update's time, else the first", () => {
    expect(matched('loop', [{ stop: 'A', time: march('08:18') }])).toEqual([3]);
    expect(matched('loop', [{ stop: 'A', time: march('08:03') }])).toEqual([1]);
    expect(matched('loop', [{ stop: 'A' }])).toEqual([1]);
  });

  it('ignores and counts an update that matches nothing', () => {
    const stops = [
      { stop: 'Z', delay: 1 },
      { sequence: 9, delay: 2 },
      { stop: 'B', delay: 3 },
      { stop: 'A', delay: 4 },
    ];
    expect(read('08:05', { stops })).toMatchObject({
      snapshot: { trips: [{ delay: 3 }] },
      counts: { unmatchedStopUpdates: 3 },
    });
  });

  it('lets the later of two updates for one call win', () => {
    expect(
      tripAt('08:05', [
        { sequence: 2, delay: 10 },
        { sequence: 2, delay: 20 },
      ])?.delay,
    ).toBe(20);
  });
});

describe('step 5: the delay at a stop', () => {
  it.each<[string, StopSpec, number]>([
    ['a time over a delay', { stop: 'B', departure: { time: march('08:13'), delay: 0 } }, 180],
    ['the delay without a time', { stop: 'B', delay: -45 }, -45],
    ['the departure over the arrival', { stop: 'B', arrival: { time: march('08:12') }, departure: { delay: 30 } }, 30],
    ['an arrival against the planned arrival', { stop: 'B', arrival: { time: march('08:09') }, departure: {} }, 60],
    ['the arrival at the last stop', { stop: 'C', arrival: { delay: 10 }, departure: { delay: 20 } }, 10],
    ['a lone departure at the last stop', { stop: 'C', departure: { time: march('08:26') } }, 60],
  ])('takes %s', (_, stop, delay) => {
    expect(tripAt('08:05', [stop], { tripId: 'dwelling' })?.delay).toBe(delay);
  });
});

describe('step 6: carrying a delay', () => {
  const late = { stop: 'A', delay: 120 };

  it('carries it forward, also past an update that says nothing', () => {
    expect(tripAt('08:15', [late, { stop: 'B' }])).toMatchObject({ status: 'running', stop: 'C', delay: 120 });
  });

  it('passes over a skipped stop', () => {
    expect(tripAt('08:05', [late, { ...skipped('B'), delay: 999 }])).toMatchObject({ stop: 'C', delay: 120 });
  });

  it('ends at NO_DATA, and starts again with the next delay', () => {
    expect(tripAt('08:05', [late, noData('B')])).toMatchObject({ status: 'unknown', ...NO_STOP });
    expect(tripAt('08:05', [late, noData('B'), { stop: 'C', delay: 5 }])).toMatchObject({ stop: 'C', delay: 5 });
  });

  it('carries nothing backward', () => {
    expect(tripAt('08:05', [{ stop: 'C', delay: 60 }])).toMatchObject({ stop: 'C', delay: 60 });
  });

  it('uses the trip-level delay up to the first stop that has one', () => {
    expect(tripAt('08:05', [], { delay: 90 })).toMatchObject({ stop: 'B', delay: 90 });
    expect(tripAt('08:05', [skipped('B')], { delay: 90 })).toMatchObject({ stop: 'C', delay: 90 });
    expect(tripAt('08:05', [{ stop: 'C', delay: 10 }], { delay: 90 })).toMatchObject({ stop: 'B', delay: 90 });
  });
});

describe('step 7: the next stop', () => {
  it.each([
    ['08:11:00', { status: 'running', stop: 'B' }],
    ['08:11:01', { status: 'running', stop: 'C' }],
    ['08:21:00', { status: 'running', stop: 'C' }],
    ['08:21:01', { status: 'finished', ...NO_STOP }],
  ])('at %s, a minute late, is %o', (clock, expected) => {
    expect(tripAt(clock, [{ stop: 'A', delay: 60 }], { tripId: 'dwelling' })).toMatchObject(expected);
  });

  it('is finished once the last stop not skipped is passed, which is not the last stop', () => {
    const stops = [{ stop: 'B', arrival: { delay: -60 }, departure: { delay: 60 } }, skipped('C')];
    expect(tripAt('08:11', stops)).toMatchObject({ status: 'running', delay: 60 });
    expect(tripAt('08:12', stops)?.status).toBe('finished');
  });

  it('is unknown, never on time, without any delay', () => {
    expect(tripAt('08:05', [])).toMatchObject({ status: 'unknown', ...NO_STOP });
  });
});

describe('step 8: upcoming', () => {
  it.each([
    ['07:00:00', 0, 'upcoming'],
    ['07:59:59', 300, 'upcoming'],
    ['08:00:00', 300, 'running'],
    ['07:57:59', -120, 'upcoming'],
    ['07:58:00', -120, 'running'],
  ])('at %s with delay %i the trip is %s', (clock, delay, status) => {
    expect(tripAt(clock, [{ stop: 'A', delay }])).toMatchObject({ status, stop: 'A', delay });
  });
});

describe('other statuses', () => {
  it.each([
    ['CANCELED', 'cancelled'],
    ['DELETED', 'deleted'],
  ] as const)('shows %s as %s, without its old predictions, on the same instance', (relationship, status) => {
    const stops = [{ stop: 'A', delay: 60 }];
    const { key } = tripAt('08:05', stops) ?? {};
    expect(tripAt('08:05', stops, { relationship })).toMatchObject({ key, status, ...NO_STOP, calls: [] });
    expect(tripAt('08:05', [], { relationship })).toMatchObject({ key, status, line: 'r1' });
  });

  it('is cancelled when every stop is skipped', () => {
    expect(tripAt('08:05', ['A', 'B', 'C'].map(skipped))).toMatchObject({ status: 'cancelled', calls: [] });
  });

  it.each([
    [-1800, 'upcoming'],
    [-1801, 'implausible'],
    [21_600, 'upcoming'],
    [21_601, 'implausible'],
    [86_400, 'implausible'],
  ])('with a delay of %i is %s', (delay, status) => {
    const trip = tripAt('07:00', [{ stop: 'A', delay }]);
    expect(trip).toMatchObject(status === 'implausible' ? { status, ...NO_STOP } : { status, delay });
  });
});
