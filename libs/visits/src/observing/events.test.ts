import type { Call, TripInstance } from '@linepulse/model';
import { briefly, clock } from '@linepulse/tools/testing/journeys';
import { Observer } from '@linepulse/tools/testing/observer';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';

const timetable = await timetableFrom({ calls: { t1: 'A 08:00, B 08:03, C 08:05, B 08:07, D 08:10' } });
const JOURNEY = {
  key: 't1~20260105',
  tripId: 't1',
  serviceDate: '20260105',
  startTime: null,
  line: 'r1',
  direction: 0,
};

/** @param events each `B arrives 08:03` or `B leaves 08:04` */
function visitsFrom(timetableId: TripInstance['timetableId'], events: string[]) {
  const observer = new Observer(timetableId === null ? undefined : timetable);
  for (const [index, event] of events.entries()) {
    const [stop = '', kind, time = ''] = event.split(' ');
    const [arrival, departure] = kind === 'arrives' ? [clock(time), null] : [null, clock(time)];
    const call: Call = { stop, sequence: null, arrival, departure, skipped: false };
    const passage = { trip: { ...JOURNEY, timetableId }, vehicleId: 'v1', source: 'event' as const, calls: [call] };
    observer.publish({ type: 'update', time: index, changes: [], departed: [], passages: [passage] });
  }
  return observer.visits;
}

describe.each([timetable.id, null])('stop events, against timetable %s', (timetableId) => {
  it('join an arrival with the last word on its departure, however long the wait', () => {
    const visits = visitsFrom(timetableId, ['C arrives 08:05', 'C leaves 08:20', 'C leaves 08:20:08']);
    expect(visits.map(briefly)).toEqual(['C 08:05:00 08:20:08 event']);
  });

  it('tell the two calls of a loop apart, even when the first is later than the second was planned', () => {
    const events = ['A leaves 08:05', 'B arrives 08:08', 'B leaves 08:08:20', 'C leaves 08:10', 'B arrives 08:12'];
    expect(visitsFrom(timetableId, events).map(briefly)).toEqual([
      'A - 08:05:00 event',
      'B 08:08:00 08:08:20 event',
      'C - 08:10:00 event',
      'B 08:12:00 - event',
    ]);
  });
});

it('finds the call of a loop by its planned time when nothing came before', () => {
  expect(visitsFrom(timetable.id, ['B leaves 08:07:30'])).toMatchObject([
    { sequence: 4, plannedDeparture: clock('08:07') },
  ]);
});

it('counts neither the wait at the first stop nor the drive off from the last', () => {
  const visits = visitsFrom(timetable.id, ['A arrives 07:48', 'A leaves 08:01', 'D arrives 08:11', 'D leaves 08:15']);
  expect(visits.map(briefly)).toEqual(['A - 08:01:00 event', 'D 08:11:00 - event']);
});
