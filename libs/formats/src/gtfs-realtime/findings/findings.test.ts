import { range } from '@linepulse/base';
import { type FeedSpec, feedBody } from '@linepulse/tools/testing/feeds';
import { march, readFeed } from '@linepulse/tools/testing/snapshots';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';
import { openFeed } from '../feed.ts';
import { readSnapshot } from '../snapshot.ts';

const time = march('08:05');
const calls = { t1: 'A 08:00, B 08:10, C 08:20' };
const timetable = await timetableFrom({ calls });
const timed = [{ stop: 'B', time: march('08:11') }];
const fleet = (...specs: object[]) => specs.map((spec, index) => ({ id: `v${index}`, lat: 60, lon: 25, ...spec }));

describe('findings', () => {
  it('has none for a sound feed', () => {
    const vehicles = fleet({ tripId: 't1', speed: 12 }, {}, { lat: 10, lon: 10 });
    expect(readFeed({ time, trips: [{ tripId: 't1', stops: timed }], vehicles }, timetable).findings).toEqual([]);
  });

  it.each([
    { code: 'only-times', stops: timed },
    { code: 'only-delays', stops: [{ sequence: 2, delay: 60 }] },
  ])('asks for a timetable when a feed sends $code', ({ code, stops }) => {
    expect(readFeed({ time, trips: [{ tripId: 't1', stops }] }).findings).toEqual([
      { code, count: 1, example: 'trip t1', message: expect.stringContaining('timetable') },
    ]);
  });

  it.each<[string, FeedSpec, string]>([
    ['unmatched-stop-updates', { trips: [{ tripId: 't1', stops: [{ stop: 'Z', delay: 1 }] }] }, 'stop Z'],
    ['implausible-delays', { trips: [{ tripId: 't1', delay: 86_400 }] }, '86400 s'],
    ['all-delays-zero', { trips: range(20).map((n) => ({ tripId: `x${n}`, relationship: 'ADDED', delay: 0 })) }, 'x0'],
    ['repeated-trip', { trips: [{ tripId: 't1' }, { tripId: 't1' }] }, 't1'],
    ['unnamed-trip', { trips: [{ entityId: 'e1', line: 'r1' }] }, 'e1'],
    ['stale-position', { vehicles: fleet({ time: march('05:05') }) }, '05:05:00Z'],
    ['latitude-out-of-range', { vehicles: fleet({ lat: 151.2, lon: -33.9 }) }, '151.2'],
    ['swapped-coordinates', { vehicles: fleet({ lat: 24.9, lon: 60.2 }) }, 'latitude 24.9'],
    ['far-from-stops', { vehicles: fleet({ lat: 48.1, lon: 11.6 }) }, 'latitude 48.1'],
    ['speeds-too-high', { vehicles: fleet({ speed: 54 }, { speed: 20 }, { speed: 0 }) }, 'speed 54'],
    ['no-coordinates', { vehicles: [{ id: 'v7' }] }, 'v7'],
    ['unmatched-vehicles', { vehicles: fleet({ tripId: 'x9' }) }, 'x9'],
  ])('finds %s, with an example', (code, spec, example) => {
    expect(readFeed({ ...spec, time }, timetable).findings).toMatchObject([
      { code, example: expect.stringContaining(example) },
    ]);
  });

  it('notes a header without a time', () => {
    expect(readSnapshot(openFeed(feedBody({})), time, []).findings).toMatchObject([{ code: 'no-header-time' }]);
  });

  it('gives the share of scheduled trips that are unmatched, and keeps them', () => {
    const trips = ['t1', 'new1', 'new2', 'new3'].map((tripId) => ({ tripId, stops: timed }));
    const reading = readFeed(
      { time, trips: [...trips, { tripId: 'extra', relationship: 'ADDED', delay: 5 }] },
      timetable,
    );
    expect(reading.findings).toMatchObject([
      { code: 'unmatched-trips', count: 3, message: expect.stringContaining('75 %') },
    ]);
    expect(reading.counts).toEqual({
      matchable: 4,
      matched: 1,
      running: 5,
      runningWithoutDelay: 3,
      unmatchedStopUpdates: 0,
    });
  });

  it('blames a timetable that is out of date or has no stop times', async () => {
    const expired = await timetableFrom({
      calls,
      calendar_dates: [{ service_id: 'daily', date: 20260101, exception_type: 1 }],
    });
    const namesOnly = await timetableFrom({ trips: [{ trip_id: 'x' }], stops: [{ stop_id: 'B' }], stop_times: null });
    const spec = { time, trips: [{ tripId: 'x', stops: timed }] };
    expect(readFeed(spec, expired).findings[0]?.message).toContain('use the one for 2027-03-10');
    expect(readFeed(spec, namesOnly).findings[0]?.message).toContain('has no stop times');
  });
});
