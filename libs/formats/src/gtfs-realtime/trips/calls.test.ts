import type { StopSpec } from '@linepulse/tools/testing/feeds';
import { march, readFeed } from '@linepulse/tools/testing/snapshots';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';

const timetable = await timetableFrom({ calls: { t1: 'A 08:00, B 08:09 08:10, C 08:20, D 08:30, E 08:40' } });

const callsAt = (clock: string, tripId: string, stops: StopSpec[]) =>
  readFeed({ time: march(clock), trips: [{ tripId, stops }] }, timetable).snapshot.trips[0]?.calls;

describe.each([
  { how: 'against the timetable', tripId: 't1' },
  { how: 'from the feed alone', tripId: 'unknown' },
])('the calls of a trip read $how', ({ tripId }) => {
  it('reach two minutes ahead, by the arrival', () => {
    const stops = [
      { stop: 'A', sequence: 1, departure: { time: march('08:01') } },
      { stop: 'B', sequence: 2, arrival: { time: march('08:10') }, departure: { time: march('08:11') } },
    ];
    expect(callsAt('08:08:00', tripId, stops)).toEqual([
      { stop: 'A', sequence: 1, arrival: null, departure: march('08:01'), skipped: false },
      { stop: 'B', sequence: 2, arrival: march('08:10'), departure: march('08:11'), skipped: false },
    ]);
    expect(callsAt('08:07:59', tripId, stops)).toHaveLength(1);
  });

  it('hold skipped stops up to the first call beyond, and nothing for NO_DATA', () => {
    const calls = callsAt('08:05', tripId, [
      { stop: 'A', relationship: 'NO_DATA', time: march('08:00') },
      { stop: 'B', relationship: 'SKIPPED', time: march('08:10') },
      { stop: 'C', time: march('08:20') },
      { stop: 'D', relationship: 'SKIPPED' },
    ]);
    expect(calls).toMatchObject([{ stop: 'B', arrival: null, departure: null, skipped: true }]);
  });

  it('leave out a time that is a day off', () => {
    const stops = [
      { stop: 'A', time: march('08:00') },
      { stop: 'B', time: march('08:10', 9), delay: -86_400 },
    ];
    expect(callsAt('08:15', tripId, stops)).toMatchObject([{ stop: 'A' }]);
  });
});

describe('calls from delays', () => {
  it("add a stop's own delay to its planned time, and come from no carried one", () => {
    expect(callsAt('08:35', 't1', [{ sequence: 2, arrival: { delay: 30 } }])).toEqual([
      { stop: 'B', sequence: 2, arrival: march('08:09:30'), departure: null, skipped: false },
    ]);
  });

  it('need a timetable', () => {
    expect(callsAt('08:35', 'unknown', [{ stop: 'B', delay: 30 }])).toEqual([]);
  });
});
