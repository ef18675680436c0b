import { range } from '@linepulse/base';
import { EIGHT_O_CLOCK } from '@linepulse/tools/testing/entities';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { drive, type Said, spot, track, type Waypoint } from '@linepulse/tools/testing/tracking';
import { describe, expect, it } from 'vitest';

type Place = [north: number, east?: number];
const STOPS: Record<string, Place> = {
  ...{ A: [0], B: [800], C: [1600], D: [2400] },
  ...{ E: [800, 800], F: [0, 800], S: [795, 400], T: [805, 300], X: [400, 400], Y: [400, -400] },
};
const SHAPES: Record<string, Place[]> = {
  straight: [[0], [2400]],
  spur: [[0], [800], [800, 800], [800], [1600]],
  crossing: [[0], [800], [800, 400], [400, 400], [400, -400]],
};

const timetable = await timetableFrom({
  calls: {
    t1: 'A 08:00, B 08:01:40, C 08:03:20, D 08:05',
    later: 'A 08:15, B 08:16:40, C 08:18:20, D 08:20',
    slow: 'A 08:00, B 08:01, C 08:09, D 08:10',
    back: 'D 08:08, C 08:09:40, B 08:11:20, A 08:13',
    round1: 'A 08:00, B 08:01:40, E 08:03:20, F 08:05, A 08:06:40',
    round2: 'A 08:09, B 08:10:40, E 08:12:20, F 08:14, A 08:15:40',
    spur: 'A 08:00, S 08:02, E 08:03, T 08:04, C 08:07',
    crossing: 'A 08:00, B 08:01:40, X 08:03:20, Y 08:05',
    often: 'A 00:00, B 00:02, E 00:04, F 00:06, A 00:08',
  },
  frequencies: [{ trip_id: 'often', start_time: '06:00', end_time: '22:00', headway_secs: 600 }],
  trips: [
    ...['t1', 'later'].map((trip_id) => ({ trip_id, shape_id: 'straight' })),
    { trip_id: 'slow', shape_id: 'straight', route_id: 'r2' },
    ...['spur', 'crossing'].map((id) => ({ trip_id: id, shape_id: id, route_id: 'r2' })),
    ...['round1', 'round2', 'often'].map((trip_id) => ({ trip_id, route_id: 'r2' })),
  ],
  stops: Object.entries(STOPS).map(([stop_id, place]) => {
    return { stop_id, stop_name: stop_id, stop_lat: spot(...place).lat, stop_lon: spot(...place).lon };
  }),
  shapes: Object.entries(SHAPES).flatMap(([shape_id, places]) =>
    places.map((place, n) => {
      return { shape_id, shape_pt_sequence: n, shape_pt_lat: spot(...place).lat, shape_pt_lon: spot(...place).lon };
    }),
  ),
});

/** Reads `seconds north east, …`. */
const way = (text: string) => text.split(',').map((one) => one.trim().split(' ').map(Number) as Waypoint);
const ON_TIME = way('-60 0, 0 0, 300 2400, 340 2400');
const ROUND = way(
  '-60 0, 0 0, 100 800, 200 800 800, 300 0 800, 400 0, 540 0, 640 800, 740 800 800, 840 0 800, 940 0, 960 0',
);
const THERE_AND_BACK = way('-60 0, 0 0, 300 2400, 480 2400, 780 0, 800 0');
const T1 = 't1 A 0, t1 B 100, t1 C 200, t1 D 300';
const BACK = 'back D 480, back C 580, back B 680, back A 780';
const ROUNDS = [0, 540]
  .map((start, lap) => [...'ABEFA'].map((stop, n) => `round${lap + 1} ${stop} ${start + 100 * n}`))
  .join();

const renamed = (at: number, before: string, after: string) => (time: number) => ({
  tripId: time < at ? before : after,
});
const on = (tripId: string | null) => () => ({ tripId });
const parked = (north: number) => drive(way(`-100 ${north}, 400 ${north}`), () => ({ key: 'v0' }));

/** The calls are just these, `trip stop seconds`, each within 10 s. */
function expectCalls(fixes: Said[], expected: string): void {
  const { calls } = track(timetable, fixes);
  const wanted = expected.split(/, ?/).filter(Boolean);
  const found = calls.map(({ tripId, stop, arrival, departure }, n) => {
    const [seconds, due] = [((departure ?? arrival)?.time ?? 0) - EIGHT_O_CLOCK, Number(wanted[n]?.split(' ')[2])];
    return `${tripId} ${stop} ${Math.abs(seconds - due) <= 10 ? due : seconds}`;
  });
  expect(found).toEqual(wanted);
  expect(track(timetable, fixes, { isRestarted: true }).calls).toEqual(calls);
}

it.each<[string, Said[], string]>([
  ['a plain run', drive(ON_TIME), T1],
  ['a fix every second', drive(ON_TIME, undefined, 1), T1],
  ['a next trip named early', drive(THERE_AND_BACK, renamed(160, 't1', 'back')), `${T1}, ${BACK}`],
  ['a next trip named in the layover', drive(THERE_AND_BACK, renamed(400, 't1', 'back')), `${T1}, ${BACK}`],
  ['a next trip named late', drive(THERE_AND_BACK, renamed(620, 't1', 'back')), `${T1}, ${BACK}`],
  ["a loop's next trip named early", drive(ROUND, renamed(360, 'round1', 'round2')), ROUNDS],
  ["a loop's next trip named late", drive(ROUND, renamed(660, 'round1', 'round2')), ROUNDS],
  ['a first trip named late', drive(ON_TIME, (time) => (time < 100 ? { tripId: null, line: null } : {})), T1],
  ['a wrong trip id for one fix', drive(ON_TIME, (time) => ({ tripId: time === 100 ? 'slow' : 't1' })), T1],
  [
    'a layover past the stop',
    drive(way('-400 0, -360 0, -340 120, 15 120, 300 2400, 320 2400')),
    T1.replace('A 0', 'A 15'),
  ],
  ['a layover off the route', drive(way('-400 0, -360 0 200, -40 0 200, -15 0, 0 0, 300 2400')), T1],
  [
    'creeping forward',
    drive(way('-400 0, -300 0, -290 50, -150 50, -140 80, 10 80, 300 2400')),
    T1.replace('A 0', 'A 10'),
  ],
  [
    'a red light after the first stop',
    drive(way('-100 0, -40 0, -25 120, 15 120, 300 2400')),
    T1.replace('A 0', 'A -40'),
  ],
  ['silence in the layover', [{ time: -400, ...spot(0) }, ...drive(way('20 160, 300 2400'))], T1],
  ['the drive out to the first stop', drive(way('-400 2400, -100 0, 0 0, 300 2400')), T1],
  ['a vehicle that vanishes just short of the end', [...drive(way('-60 0, 0 0, 280 2240')), ...parked(0)], T1],
  ['a feed that ends just short of it', drive(way('-60 0, 0 0, 280 2240')), T1.replace(', t1 D 300', '')],
  [
    'a layover short of the last stop',
    drive(way('-60 0, 0 0, 290 2320, 900 2320, 910 2400, 950 2400')),
    T1.replace('D 300', 'D 290'),
  ],
  [
    'a long layover further from it',
    drive(way('-60 0, 0 0, 275 2200, 900 2200, 925 2400, 960 2400')),
    T1.replace('D 300', 'D 275'),
  ],
  ['a queue there', drive(way('-60 0, 0 0, 275 2200, 475 2200, 500 2400, 540 2400')), T1.replace('D 300', 'D 500')],
  [
    'a red light short of it',
    drive(way('-60 0, 0 0, 290 2320, 350 2320, 360 2400, 400 2400')),
    T1.replace('D 300', 'D 360'),
  ],
  ['a vehicle parked at the origin', [...parked(0), ...drive(ON_TIME)], T1],
  ['a vehicle parked on the way', [...parked(1600), ...drive(ON_TIME)], T1],
  ['a second vehicle behind', [...drive(ON_TIME), ...drive(way('0 0, 200 0, 500 2400'), () => ({ key: 'v2' }))], T1],
  ['a swap', drive(ON_TIME, (time) => ({ key: time < 100 ? 'v1' : 'spare' })), T1],
  ['a wild fix off the route', drive(ON_TIME, (time) => (time === 100 ? spot(900, 3000) : {})), T1],
  ['a wild fix along the route', drive(ON_TIME, (time) => (time === 60 ? spot(900) : {})), T1],
  [
    'a detour',
    drive(way('-60 0, 0 0, 60 480, 80 560 200, 120 1040 200, 140 1120, 300 2400')),
    T1.replace(' t1 B 100,', ''),
  ],
  ['an outage', drive(ON_TIME).filter(({ time }) => time < 50 || time > 250), 't1 A 0, t1 D 300'],
  [
    'a spur',
    drive(way('-60 0, 0 0, 100 800, 200 800 800, 300 800, 400 1600'), on('spur')),
    'spur A 0, spur S 150, spur E 200, spur T 262, spur C 400',
  ],
  [
    'a shape that crosses itself',
    drive(way('-70 0, 0 0, 100 800, 150 800 400, 200 400 400, 300 400 -400, 320 400 -400'), on('crossing')),
    'crossing A 0, crossing B 100, crossing X 200, crossing Y 300',
  ],
  ['laps under one name', drive(ROUND, on('often')), ROUNDS.replaceAll(/round\d/g, 'often')],
])('times the calls through %s', (_, fixes, expected) => expectCalls(fixes, expected));

describe('a stop status', () => {
  const saying = (callAt: (time: number) => number, stopStatus: Said['stopStatus']) =>
    drive(ON_TIME, (time) => ({ stopSequence: 1 + Math.max(0, callAt(time)), stopStatus }));

  it.each<[string, Said[], number]>([
    ['is right', saying((time) => Math.min(3, Math.ceil(time / 100)), 'in-transit'), 0],
    ['names the stop behind', saying((time) => Math.floor(time / 100), 'in-transit'), 1],
    ['sticks', saying(() => 1, 'stopped'), 1],
  ])('that %s moves no time', (_, fixes, findings) => {
    expectCalls(fixes, T1);
    expect(track(timetable, fixes).findings).toHaveLength(findings);
  });

  it('from far away makes no visit, and is a finding', () => {
    const fixes = saying((time) => Math.floor(time / 100), 'stopped').map((fix) => ({ ...fix, ...spot(0, 5000) }));
    expect(track(timetable, fixes)).toMatchObject({ calls: [], findings: [{ count: 1, example: 'v1' }] });
  });
});

it('gives the same times whatever the plan says', () => {
  const run = way('-60 0, 0 0, 130 800, 165 800, 295 1600, 310 1600, 440 2400, 480 2400');
  const [one, other] = ['t1', 'slow'].map((id) => track(timetable, drive(run, on(id), 30)).calls);
  expect(one).toHaveLength(4);
  expect(one?.map((call) => ({ ...call, tripId: 'slow' }))).toEqual(other);
});

it('says how far off sparse fixes may leave it', () => {
  const run = way('-130 2400, 0 2400, 90 1600, 130 1600, 220 800, 225 800, 315 0, 400 0');
  const shifted = run.map(([seconds, north]): Waypoint => [seconds + 480, north]);
  const { calls } = track(timetable, drive(shifted, on('back'), 120));
  const crossings = calls.flatMap(({ arrival, departure }) => departure ?? arrival ?? []);
  expect(crossings).toHaveLength(4);
  for (const [n, { time, after, by, precision }] of crossings.entries()) {
    const truth = EIGHT_O_CLOCK + 480 + ([0, 130, 225, 315][n] ?? 0);
    expect([after <= truth, truth <= by, Math.abs(time - truth) <= precision]).toEqual([true, true, true]);
  }
});

it('follows trips whose vehicles are numbered anew in each snapshot', () => {
  const numbered = (tripId: string, first: number) => (time: number) => ({
    tripId,
    key: `${Math.abs(first + time / 20) % 2}`,
  });
  const { calls } = track(timetable, [
    ...drive(way('0 0, 20 0, 120 800, 160 1120'), numbered('t1', 0)),
    ...drive(way('0 2400, 20 2400, 160 2400'), numbered('back', 1)),
  ]);
  expect(calls.map(({ tripId, stop }) => `${tripId} ${stop}`)).toEqual(['t1 A', 't1 B']);
});

describe('a place', () => {
  it('is late by the wait at the origin, and then by the planned time where it is', () => {
    const { places } = track(timetable, drive(way('-60 0, 60 0, 360 2400')));
    expect(places.get(-20)).toMatchObject({ isWaiting: true, delay: 0, plannedStart: EIGHT_O_CLOCK });
    expect(places.get(40)).toMatchObject({ isWaiting: true, delay: 40, stop: 'A' });
    expect(places.get(200)).toMatchObject({ isWaiting: false, delay: 60, stop: 'C', metres: 1120 });
    expect(places.get(360)).toMatchObject({ isFinished: true });
  });

  it('is lost three minutes after the fix, and nothing is kept after the end', () => {
    const others = [279, 280].map((time) => ({ time, key: 'other', tripId: null, line: null }));
    const { places, state } = track(timetable, [...drive(way('0 0, 100 800')), ...others]);
    expect([places.get(279)?.metres, places.get(280), state.tracks.size, state.leads.size]).toEqual([800, null, 0, 0]);
  });
});

describe('a vehicle that names only its route', () => {
  it('is given the one trip that fits, from its first departure', () => {
    const fixes = drive(THERE_AND_BACK, on(null));
    expectCalls(fixes, `${T1}, ${BACK}`);
    expect(track(timetable, fixes).calls.map(({ isInferred }) => isInferred)).toEqual(range(8).map(() => true));
  });

  const between = drive(way('600 0, 660 0, 960 2400'), on(null));

  it('has none when two fit', () => expectCalls(between, ''));

  it('takes the trip that the vehicle ahead leaves it', () => {
    const { calls } = track(timetable, [...drive(ON_TIME, () => ({ key: 'ahead' })), ...between]);
    expect(calls.filter(({ vehicleId }) => vehicleId === 'v1').map(({ tripId }) => tripId)).toEqual(
      range(4).map(() => 'later'),
    );
  });
});

it('takes back the start of a vehicle that only drove down its route to wait, though its fixes are sparse', () => {
  const fixes = drive(way('-840 0, -720 0, -660 450, -120 450, -60 0, 0 0, 300 2400, 360 2400'), undefined, 120);
  const { calls } = track(timetable, fixes);
  const departure = calls.findLast(({ stop }) => stop === 'A')?.departure?.time ?? 0;
  expect(Math.abs(departure - EIGHT_O_CLOCK)).toBeLessThan(30);
});
