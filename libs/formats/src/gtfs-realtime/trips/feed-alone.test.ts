import type { StopSpec, TripSpec } from '@linepulse/tools/testing/feeds';
import { march, readFeed } from '@linepulse/tools/testing/snapshots';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';

const time = march('08:05');
const tripOf = (stops: StopSpec[], trip: TripSpec = {}) =>
  readFeed({ time, trips: [{ tripId: 't1', stops, ...trip }] }).snapshot.trips[0];

/** A stop that is due so many seconds after the snapshot. */
const due = (stop: string, seconds: number, more: StopSpec = {}): StopSpec => ({ stop, time: time + seconds, ...more });
const NO_STOP = { stop: null, delay: null, predictedTime: null };

describe('step 1: the stops that are kept', () => {
  it('drops those that are skipped, have no data or say nothing', () => {
    const dropped = [
      due('A', 10, { relationship: 'SKIPPED' }),
      due('B', 20, { relationship: 'NO_DATA' }),
      { stop: 'C' },
    ];
    expect(tripOf([...dropped, due('D', 30)])?.stop).toBe('D');
    expect(tripOf(dropped)).toMatchObject({ status: 'unknown', ...NO_STOP });
  });

  it('takes the departure before the arrival, for the time and the delay each', () => {
    const passed = { stop: 'A', arrival: { time: time - 1 }, departure: { delay: 7 } };
    const waiting = { stop: 'B', arrival: { time: time - 1, delay: 8 }, departure: { time } };
    expect(tripOf([passed, waiting])).toMatchObject({ stop: 'B', delay: 8 });
    expect(tripOf([{ stop: 'A', arrival: { delay: 1 }, departure: { delay: 2 } }])?.delay).toBe(2);
  });

  it('runs on the trip-level delay when none is kept', () => {
    expect(tripOf([], { delay: 0 })).toMatchObject({ status: 'running', stop: null, delay: 0 });
  });
});

describe('step 2: the next stop', () => {
  it('is the first at or after the snapshot time, or without a time', () => {
    expect(tripOf([due('A', -1), due('B', 0), due('C', 60)])?.stop).toBe('B');
    expect(tripOf([due('A', -1), { stop: 'B', delay: 5 }, due('C', 60)])?.stop).toBe('B');
  });

  it('lets a lone stop stand for 10 minutes', () => {
    expect(tripOf([due('A', -600)])).toMatchObject({ status: 'running', stop: 'A' });
    expect(tripOf([due('A', -601)])).toMatchObject({ status: 'finished', ...NO_STOP });
  });

  it('does not count a stop as lone because the others were dropped', () => {
    expect(tripOf([due('A', -1), { stop: 'B', relationship: 'SKIPPED' }])?.status).toBe('finished');
  });

  it('is unknown past the last prediction if the last stop has no data', () => {
    expect(tripOf([due('A', -1), { stop: 'B', relationship: 'NO_DATA' }])?.status).toBe('unknown');
  });

  it('belongs to its station where a timetable knows the stop', async () => {
    const stops = [
      { stop_id: 'Central', location_type: 1 },
      { stop_id: 'B', parent_station: 'Central' },
    ];
    const timetable = await timetableFrom({ stops, calls: { other: 'B 08:00' } });
    const { trips } = readFeed({ time, trips: [{ tripId: 't1', stops: [due('B', 5)] }] }, timetable).snapshot;
    expect(trips).toMatchObject([{ stop: 'B', station: 'Central' }]);
    expect(tripOf([due('B', 5)])?.station).toBe('B');
  });
});

describe('step 3: the delay', () => {
  it("is the next stop's, else the trip's", () => {
    expect(tripOf([due('A', 60, { delay: 0 })], { delay: 90 })).toMatchObject({ delay: 0, predictedTime: null });
    expect(tripOf([due('A', 60)], { delay: 90 })?.delay).toBe(90);
  });

  it('is null with only times, and is not carried from an earlier stop', () => {
    const trip = tripOf([due('A', -60, { delay: 30 }), due('B', 60)]);
    expect(trip).toMatchObject({ status: 'running', delay: null, predictedTime: time + 60 });
  });

  it('makes the trip implausible when it is', () => {
    expect(tripOf([due('A', 60, { delay: 86_400 })])).toMatchObject({ status: 'implausible', ...NO_STOP, calls: [] });
    expect(tripOf([], { delay: -1801 })?.status).toBe('implausible');
  });
});

describe('step 4: far from its first stop', () => {
  it('is upcoming beyond 15 minutes, unless it has passed a stop', () => {
    expect(tripOf([due('A', 900)])?.status).toBe('running');
    expect(tripOf([due('A', 901)])?.status).toBe('upcoming');
    expect(tripOf([due('A', -1), due('B', 901)])?.status).toBe('running');
  });
});

describe('step 5: at its origin', () => {
  it.each<[string, StopSpec[], string]>([
    ['before its time, with sequence 1', [due('A', 1, { sequence: 1 }), due('B', 99, { sequence: 2 })], 'upcoming'],
    ['before its time, with sequence 0', [due('A', 1, { sequence: 0 })], 'upcoming'],
    ['at its time', [due('A', 0, { sequence: 1 })], 'running'],
    ['due to have left', [due('A', 60, { sequence: 1, delay: 60 })], 'running'],
    ['late, but not yet due', [due('A', 61, { sequence: 1, delay: 60 })], 'upcoming'],
    ['gone early', [due('A', -10, { sequence: 1, delay: -60 })], 'running'],
    ['with sequence 2', [due('A', 60, { sequence: 2 })], 'running'],
    ['with sequences that do not rise', [due('A', 60, { sequence: 0 }), due('B', 99, { sequence: 0 })], 'running'],
    ['with sequence 0 and no time', [{ sequence: 0, delay: 0 }], 'unknown'],
    ['with sequence 1 and no time', [{ sequence: 1, delay: 0 }], 'running'],
  ])('%s', (_, stops, status) => expect(tripOf(stops)?.status).toBe(status));
});

it('shows a cancelled trip without its old predictions', () => {
  const trip = tripOf([due('A', 60, { delay: 5 })], { relationship: 'CANCELED' });
  expect(trip).toMatchObject({ status: 'cancelled', ...NO_STOP, calls: [] });
});
