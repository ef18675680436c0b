import { at } from '@linepulse/base';
import { dayTripsSeen } from '@linepulse/history';
import type { TripRecord } from '@linepulse/observing';
import { MONDAY, seenTrip } from '@linepulse/tools/testing/history';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';
import { belongsInTides, stopVisitRows, tripPerformedRow } from './tides.ts';

const timetable = await timetableFrom({
  calls: { t1: 'A 08:00, B 08:10, C 08:20, D 08:30' },
  routes: [704, 405, 1011, 300].map((route_type, index) => ({
    route_id: `r${index + 1}`,
    route_short_name: 'x',
    route_type,
  })),
});

function exported(tripId: string, calls: string, overrides: Partial<TripRecord> = {}) {
  const trip = seenTrip(timetable, tripId, calls, overrides);
  const dayTrip = at(dayTripsSeen(trip, { date: MONDAY, timeZone: 'UTC', timetable }), 0);
  return {
    isExported: belongsInTides(trip),
    trip: tripPerformedRow(trip, dayTrip, timetable),
    visits: stopVisitRows(trip, dayTrip),
  };
}

describe('TIDES', () => {
  it('has a Missing row for a stop passed unseen, and none beyond the last seen', () => {
    expect(exported('t1', 'A 08:01, C 08:22').visits).toMatchObject([
      { trip_stop_sequence: 1, schedule_relationship: 'Scheduled' },
      {
        trip_stop_sequence: 2,
        schedule_relationship: 'Missing',
        stop_id: 'B',
        schedule_arrival_time: '2026-01-05T08:10:00Z',
      },
      { trip_stop_sequence: 3, schedule_relationship: 'Scheduled' },
    ]);
  });

  it.each([
    ['copy', { added: true, copyOf: 't1' }, 'Duplicated', 't1'],
    ['t1', { added: true }, 'Added', null],
    ['unlisted', {}, 'Scheduled', null],
    ['t1', { status: 'cancelled' }, 'Scheduled', 't1'],
  ] as const)('calls a run of %s with %j %s', (tripId, overrides, schedule_relationship, trip_id_scheduled) => {
    expect(exported(tripId, 'A 08:01', overrides).trip).toMatchObject({ schedule_relationship, trip_id_scheduled });
  });

  it('has cancelled trips, without visits, and no deleted ones', () => {
    const cancelled = exported('t1', 'A skipped', { status: 'cancelled' });
    expect(cancelled).toMatchObject({ isExported: true, trip: { schedule_relationship: 'Canceled' }, visits: [] });
    expect(exported('t1', '', { status: 'deleted' }).isExported).toBe(false);
  });

  it('names extended route types', () => {
    const types = ['r1', 'r2', 'r3', 'r4'].map((line) => exported('x', 'A 08:01', { line }).trip.route_type);
    expect(types).toEqual(['Local Bus Service', 'Monorail', 'Water Transport Service', 'Rail']);
  });
});
