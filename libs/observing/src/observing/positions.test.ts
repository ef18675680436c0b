import { range } from '@linepulse/base';
import type { Timetable } from '@linepulse/timetable';
import { feedBody, type VehicleSpec } from '@linepulse/tools/testing/feeds';
import { briefly, clock } from '@linepulse/tools/testing/journeys';
import { Observer } from '@linepulse/tools/testing/observer';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';
import { delayOfVisit } from '../visit.ts';

// The stops lie on a line, 1,112 m apart.
const timetable = await timetableFrom({
  calls: {
    t1: 'A 08:00, B 08:02, C 08:04, D 08:06',
    back: 'D 08:10, A 08:16',
    loop: 'A 08:00, B 08:02, C 08:04, B 08:06, A 08:08',
    often: 'A 00:00, B 00:02, A 00:04',
  },
  frequencies: [{ trip_id: 'often', start_time: '06:00', end_time: '22:00', headway_secs: 600 }],
});

const at = (stop: string, more: VehicleSpec = {}): VehicleSpec => ({ stop, status: 'STOPPED_AT', ...more });
const towards = (stop: string, more: VehicleSpec = {}): VehicleSpec => ({ stop, status: 'IN_TRANSIT_TO', ...more });
/** So many stops' distance north of A. */
const north = (stops: number, more: VehicleSpec = {}): VehicleSpec => ({ lat: 60 + stops / 100, lon: 25, ...more });

type Polls = Record<string, VehicleSpec | VehicleSpec[]>;

function play(polls: Polls, against: Timetable | null = timetable, trip: VehicleSpec = {}): Observer {
  const observer = new Observer(against ?? undefined);
  for (const [time, said] of Object.entries(polls)) {
    const usual = { id: 'v1', tripId: 't1', line: 'r1', startDate: '20260105', time: clock(time), ...trip };
    observer.poll(feedBody({ time: clock(time), vehicles: [said].flat().map((spec) => ({ ...usual, ...spec })) }));
  }
  return observer;
}

const visitsFrom = (...given: Parameters<typeof play>) =>
  play(...given)
    .end()
    .visits.map((visit) => briefly(visit).replace(' position', ''));

type Case = { behaviour: string; polls: Polls; visits: string[] };

describe.each([
  { known: 'with a timetable', against: timetable },
  { known: 'with no timetable', against: null },
])('stop ids and statuses $known', ({ against }) => {
  it.each<Case>([
    {
      behaviour: 'put an arrival and a departure halfway between the positions around them',
      polls: { '08:01:50': towards('B'), '08:02:10': at('B'), '08:02:30': at('B'), '08:02:50': towards('C') },
      visits: ['B 08:02:00 08:02:40'],
    },
    {
      behaviour: 'time a stop that is passed between two polls',
      polls: { '08:01:50': towards('B'), '08:02:10': towards('C') },
      visits: ['B 08:02:00 08:02:00'],
    },
    {
      behaviour: 'time nothing across an outage',
      polls: { '08:01': towards('B'), '08:09': at('C'), '08:09:20': towards('D') },
      visits: ['C - 08:09:10'],
    },
    {
      behaviour: 'count the departure after a layover, not the wait',
      polls: { '07:48': at('A'), '07:55': at('A'), '08:00:50': at('A'), '08:01:10': towards('B') },
      visits: ['A - 08:01:00'],
    },
    {
      behaviour: 'keep the arrival of a vehicle that vanishes at the last stop',
      polls: { '08:05:50': towards('D'), '08:06:10': at('D'), '08:06:30': [] },
      visits: ['D 08:06:00 -'],
    },
    {
      behaviour: 'see the arrival of a vehicle that is next heard there on its next trip',
      polls: { '08:05:50': towards('D'), '08:06:10': at('D', { tripId: 'back' }) },
      visits: ['D 08:06:00 -'],
    },
    {
      behaviour: 'make nothing of a vehicle that vanishes on the way',
      polls: { '08:04:50': towards('D'), '08:05:10': [], '08:15': [] },
      visits: [],
    },
    {
      behaviour: 'carry on when the vehicle is swapped',
      polls: { '08:01:50': towards('B'), '08:02:10': at('B'), '08:02:30': towards('C', { id: 'spare' }) },
      visits: ['B 08:02:00 08:02:20'],
    },
    {
      behaviour: 'count coupled units once, though one lags',
      polls: {
        '08:01:50': [towards('B'), towards('B', { id: 'v2' })],
        '08:02:10': [towards('B', { id: 'v2' }), towards('C')],
        '08:02:30': [towards('C', { id: 'v2' }), towards('C')],
      },
      visits: ['B 08:02:00 08:02:00'],
    },
  ])('$behaviour', ({ polls, visits }) => {
    expect(visitsFrom(polls, against)).toEqual(visits);
  });

  it('give two visits to each stop that a loop calls at twice', () => {
    const stops = [at('A'), towards('B'), at('B'), towards('C'), at('C'), towards('B'), at('B'), towards('A'), at('A')];
    const polls = Object.fromEntries(stops.map((said, minute) => [`08:0${minute}`, said]));
    expect(visitsFrom(polls, against, { tripId: 'loop' })).toEqual([
      'A - 08:00:30',
      'B 08:01:30 08:02:30',
      'C 08:03:30 08:04:30',
      'B 08:05:30 08:06:30',
      'A 08:07:30 -',
    ]);
  });

  it('follow a relief vehicle while the one that broke down keeps reporting', () => {
    const stuck = at('A', { sequence: 1 });
    const waiting = Object.fromEntries(range(10).map((minute) => [`08:0${minute}`, stuck]));
    const relief = (said: VehicleSpec) => [
      { ...stuck, time: said.time && said.time - 2 },
      { ...said, id: 'spare' },
    ];
    const polls = {
      ...waiting,
      '08:09:50': relief(towards('B', { sequence: 2, time: clock('08:09:50') })),
      '08:10:10': relief(towards('C', { sequence: 3, time: clock('08:10:10') })),
    };
    expect(play(polls, against).visits.at(-1)).toMatchObject({ stop: 'B', vehicleId: 'spare' });
  });

  it('let go of everything once the trip is long over', () => {
    const observer = play(
      { '08:01:50': towards('B'), '08:02:10': at('B'), '08:03': [], '08:40': [], '09:10': [] },
      against,
    );
    const { tracks, leads } = observer.differ('feed');
    expect([observer.state.runs.size, tracks.size, leads.size]).toEqual([0, 0, 0]);
    expect(observer.trips).toMatchObject([
      { firstSeen: clock('08:01:50'), lastSeen: clock('08:02:10'), visits: [{ stop: 'B' }] },
    ]);
  });
});

describe('coordinates', () => {
  it.each<Case>([
    {
      behaviour: 'interpolate every stop between two positions',
      polls: { '08:01:45': north(0.875), '08:04:15': north(2.125) },
      visits: ['B 08:02:00 08:02:00', 'C 08:04:00 08:04:00'],
    },
    {
      behaviour: 'ignore a jump, on the route or off it',
      polls: {
        '08:01:15': north(0.625),
        '08:01:30': north(2.5),
        '08:01:45': north(0.875),
        '08:02': { lat: 61, lon: 26 },
        '08:02:15': north(1.125),
      },
      visits: ['B 08:02:00 08:02:00'],
    },
    {
      behaviour: 'time a stop anew after a jump that seemed possible',
      polls: {
        '08:01': north(0.7),
        '08:01:15': north(1.1),
        '08:01:30': north(0.75),
        '08:01:45': north(0.875),
        '08:02:15': north(1.125),
      },
      visits: ['B 08:02:00 08:02:00'],
    },
    {
      behaviour: 'make no visit to a stop that a detour leaves out',
      polls: {
        '08:01': north(0.5),
        '08:01:40': north(0.8, { lon: 25.02 }),
        '08:02:20': north(1.2, { lon: 25.02 }),
        '08:03': north(1.5),
      },
      visits: [],
    },
    {
      behaviour: 'take drift during a layover for no departure',
      polls: {
        '07:52': north(0),
        '07:53': north(0.04),
        '07:54': north(-0.02),
        '08:00:45': north(0),
        '08:01:15': north(0.125),
        '08:01:45': north(0.375),
      },
      visits: ['A - 08:01:00'],
    },
    {
      behaviour: 'overrule "in transit" during a layover',
      polls: {
        '07:55': at('A'),
        '07:56': towards('B', north(0)),
        '08:00:45': towards('B', north(0)),
        '08:01:15': towards('B', north(0.125)),
        '08:01:45': towards('B', north(0.375)),
      },
      visits: ['A - 08:01:00'],
    },
    {
      behaviour: 'time the departure of a vehicle that was silent while it stood',
      polls: { '07:55': north(0), '08:01:15': north(0.125), '08:01:45': north(0.375) },
      visits: ['A - 08:01:00'],
    },
    {
      behaviour: 'make nothing of the drive out to the first stop',
      polls: {
        '07:54': north(2),
        '07:55': north(1.5),
        '07:56': north(1),
        '07:57': north(0.5),
        '07:58': north(0),
        '07:59': north(0),
      },
      visits: [],
    },
    {
      behaviour: 'finish the trip of a vehicle that vanishes just short of the last stop',
      polls: { '08:05:30': north(2.75), '08:05:45': north(2.875), '08:06': [], '08:10': [] },
      visits: ['D 08:06:00 -'],
    },
  ])('$behaviour, to within 10 s', ({ polls, visits }) => {
    const secondsIn = (time = '-') =>
      time === '-' ? null : expect.toSatisfy((found) => Math.abs(found - clock(time)) <= 10);
    expect(play(polls).end().visits).toMatchObject(
      visits.map((visit) => {
        const [stop, arrival, departure] = visit.split(' ');
        return { stop, actualArrival: secondsIn(arrival), actualDeparture: secondsIn(departure) };
      }),
    );
  });

  /** A position every 20 s of a vehicle that turns round after so many stops, at two minutes a stop. */
  const outAndBack = (stops: number, laps = 1): Polls =>
    Object.fromEntries(
      range(12 * stops * laps + 1).map((n) => [
        `08:00:${20 * n}`,
        north(stops - Math.abs(((n / 6) % (2 * stops)) - stops)),
      ]),
    );

  it('tell the way out from the way back on the same road', () => {
    expect(visitsFrom(outAndBack(2), timetable, { tripId: 'loop' })).toEqual([
      'A - 08:00:00',
      'B 08:02:00 08:02:00',
      'C 08:04:00 08:04:00',
      'B 08:06:00 08:06:00',
      'A 08:08:00 -',
    ]);
  });

  it.each(['often', undefined])('give a frequency trip with the id %s its stops, and no planned times', (tripId) => {
    const { visits } = play(outAndBack(1), timetable, { tripId, startTime: '08:20:00' }).end();
    expect(visits).toMatchObject([
      { stop: 'A', isFirst: true, startTime: '08:20:00', plannedDeparture: null },
      { stop: 'B', sequence: 2, actualDeparture: clock('08:02') },
      { stop: 'A', isLast: true, plannedArrival: null },
    ]);
  });

  it('count every lap of a frequency trip that has no start time', () => {
    const { visits } = play(outAndBack(1, 3), timetable, { tripId: 'often' });
    const atB = visits.filter(({ stop }) => stop === 'B').map(({ actualDeparture }) => actualDeparture);
    expect(atB).toEqual(['08:02', '08:06', '08:10'].map(clock));
    expect(visits.filter(({ isFirst }) => isFirst)).toHaveLength(3);
  });
});

it.each([
  { day: 'past midnight', planned: '25:10', serviceDate: '20270310', leaves: '2027-03-10T23:11:00Z' },
  { day: 'when the clocks go forward', planned: '08:00', serviceDate: '20270328', leaves: '2027-03-28T05:01:00Z' },
  { day: 'when the clocks go back', planned: '08:00', serviceDate: '20271031', leaves: '2027-10-31T06:01:00Z' },
  { day: 'in the hour that comes twice', planned: '02:30', serviceDate: '20271031', leaves: '2027-10-31T00:31:00Z' },
])('measures a trip $day', async ({ planned, serviceDate, leaves }) => {
  const calls = { t1: `A ${planned}, B ${planned.slice(0, -1)}5` };
  const observer = new Observer(await timetableFrom({ timeZone: 'Europe/Helsinki', calls }));
  for (const [offset, said] of [
    [-10, at('A')],
    [10, towards('B')],
  ] as const) {
    observer.poll(
      feedBody({ time: Date.parse(leaves) / 1000 + offset, vehicles: [{ id: 'v1', tripId: 't1', ...said }] }),
    );
  }
  expect(observer.visits.map((visit) => [visit.serviceDate, delayOfVisit(visit)])).toEqual([[serviceDate, 60]]);
});
