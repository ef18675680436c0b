import { range } from '@linepulse/base';
import { feedBody, type StopSpec, type TripSpec } from '@linepulse/tools/testing/feeds';
import { briefly, clock } from '@linepulse/tools/testing/journeys';
import { Observer } from '@linepulse/tools/testing/observer';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';
import { delayOfVisit } from '../visit.ts';

const CALLS = 'A 08:00, B 08:10, C 08:20';
const span = { start_time: '08:00:00', end_time: '12:00:00', headway_secs: 1800 };
const timetable = await timetableFrom({
  calls: { t1: CALLS, t2: CALLS, t3: CALLS, laps: CALLS, exact: CALLS },
  frequencies: [
    { trip_id: 'laps', ...span },
    { trip_id: 'exact', ...span, exact_times: 1 },
  ],
});

const stopsAt = (start: string, lateSeconds: number, more: StopSpec = {}): StopSpec[] =>
  [...'ABC'].map((stop, call) => ({
    stop,
    sequence: call + 1,
    time: clock(start) + 600 * call + lateSeconds,
    ...more,
  }));
const tripOf = (tripId: string, more: TripSpec): TripSpec => ({ tripId, startDate: '20260105', ...more });
const ahead = (stops: StopSpec[], time: number) => stops.filter((stop) => (stop.time ?? 0) > time);

/** Polls every minute from 08:01. */
function play(minutes: number, tripsAt: (time: number) => TripSpec[], observer = new Observer(timetable)): Observer {
  for (const minute of range(minutes)) {
    const time = clock('08:01') + 60 * minute;
    observer.poll(feedBody({ time, trips: tripsAt(time) }));
  }
  return observer.end();
}
const stopsVisited = ({ visits }: Observer) => visits.map(({ tripId, stop }) => `${tripId} ${stop}`);

describe('an update that has gone stale', () => {
  const [stops, lastHeard] = [stopsAt('08:00', 20), clock('08:05')];

  it('reports nothing after its own timestamp', () => {
    const observer = play(30, (time) => [tripOf('t1', { stops, timestamp: Math.min(time, lastHeard) })]);
    expect(stopsVisited(observer)).toEqual(['t1 A']);
  });

  it.each([
    { ageSeconds: 60, visited: ['t1 B', 't1 C'] },
    { ageSeconds: 61, visited: [] },
  ])(
    'gives a dropped stop a visit only while it is 2 minutes old ($ageSeconds s and a poll)',
    ({ ageSeconds, visited }) => {
      const observer = play(30, (time) =>
        time > clock('08:20:20') ? [] : [tripOf('t1', { stops: ahead(stops, time), timestamp: time - ageSeconds })],
      );
      expect(stopsVisited(observer)).toEqual(visited);
    },
  );
});

describe.each([
  { has: 'with timestamps', timestamp: clock('08:01') },
  { has: 'without timestamps', timestamp: undefined },
])('a feed whose header goes on while its trips are frozen, $has', ({ timestamp }) => {
  const frozen = ['t1', 't2', 't3'].map((id) => tripOf(id, { stops: stopsAt('08:00', 20), timestamp }));

  it('gives no visit after it froze, even when the trips then go', () => {
    const observer = play(30, (time) => (time < clock('08:21') ? frozen : frozen.slice(2)));
    expect(stopsVisited(observer).filter((visit) => !visit.startsWith('t3'))).toEqual(['t1 A', 't2 A']);
  });

  it('is believed again when it thaws', () => {
    const thawed = (time: number) => [
      tripOf('t1', { stops: stopsAt('08:00', 50).slice(1, 2), timestamp: timestamp && time }),
    ];
    const observer = play(16, (time) => (time < clock('08:15') ? frozen : thawed(time)));
    expect(observer.visits.filter(({ stop }) => stop === 'B').map(briefly)).toEqual(['B 08:10:50 08:10:50 reported']);
  });
});

describe('times that only repeat the timetable', () => {
  const [onPlan, uncertain] = [stopsAt('08:00', 0), stopsAt('08:00', 20, { uncertainty: 300 })];
  const other = tripOf('t2', { vehicleId: 'v2', stops: [] });

  it.each<[string, TripSpec, TripSpec[], number]>([
    ['are uncertain ones with no vehicle', { stops: uncertain }, [], 0],
    ['are not uncertain ones with a vehicle', { stops: uncertain, vehicleId: 'v1' }, [], 3],
    ['are planned ones with no vehicle, where other trips have one', { stops: onPlan }, [other], 0],
    ['are not planned ones in a feed that names no vehicles', { stops: onPlan }, [], 3],
    ['are not planned ones with a vehicle', { stops: onPlan, vehicleId: 'v1' }, [other], 3],
    ['are not those that differ from the plan', { stops: stopsAt('08:00', 1) }, [other], 3],
  ])('%s', (_, trip, others, count) => {
    expect(play(25, () => [tripOf('t1', trip), ...others]).visits).toHaveLength(count);
  });
});

describe('the laps of a frequency trip with no start time', () => {
  it.each([
    { known: 'with a timetable', against: timetable },
    { known: 'from the feed alone', against: undefined },
  ])('each have their visits, $known', ({ against }) => {
    const observer = play(
      55,
      (time) => {
        // A revised time is no new lap.
        const stops = time < clock('08:25') ? stopsAt('08:00', time < clock('08:05') ? 10 : 20) : stopsAt('08:30', 0);
        return [tripOf('laps', { relationship: 'UNSCHEDULED', vehicleId: 'v1', stops })];
      },
      new Observer(against),
    );
    const times = observer.visits.map((visit) => (visit.actualDeparture ?? visit.actualArrival ?? 0) - clock('08:00'));
    expect(times).toEqual([20, 620, 1220, 1800, 2400, 3000]);
  });
});

describe('trips with a plan of their own', () => {
  const stops = stopsAt('08:30', 40);
  const scheduled = stops.map((stop) => ({ ...stop, scheduledTime: (stop.time ?? 0) - 40 }));
  const properties = { tripId: 'copy', startDate: '20260105', startTime: '08:30:00' };

  it.each<[string, TripSpec, object]>([
    ['exact_times', { tripId: 'exact', startTime: '08:30:00', stops }, { added: false }],
    ['DUPLICATED', { relationship: 'DUPLICATED', properties, stops }, { added: true, copyOf: 't1' }],
    ['NEW', { relationship: 'NEW', stops: scheduled }, { added: true }],
    ['REPLACEMENT', { relationship: 'REPLACEMENT', stops: scheduled }, { added: false, isReplacement: true }],
  ])('have visits that are late against it: %s', (_, trip, expected) => {
    const observer = play(55, () => [tripOf('t1', trip)]);
    expect(observer.visits.map(delayOfVisit)).toEqual([40, 40, 40]);
    expect(observer.trips).toMatchObject([expected]);
  });
});

it('keeps an added trip apart from the planned one whose id it borrows', () => {
  const extra = tripOf('t1', { relationship: 'ADDED', startTime: '08:07:00', stops: stopsAt('08:07', 0) });
  const { trips } = play(30, () => [tripOf('t1', { stops: stopsAt('08:00', 20) }), extra]);
  expect(trips.map(({ added, visits }) => [added, visits.map(delayOfVisit)])).toEqual([
    [false, [20, 20, 20]],
    [true, [null, null, null]],
  ]);
});
