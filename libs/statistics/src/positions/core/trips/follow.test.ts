import { at, range, seededRandom } from '@linepulse/base';
import { diffEnd, diffSnapshot, newDifferState } from '@linepulse/diff';
import { parseAreas } from '@linepulse/geo';
import type { Snapshot, Vehicle } from '@linepulse/model';
import { drive, metresOf, placeAt, type Report, snapshotsOf, steadily, strips } from '@linepulse/tools/testing/drives';
import { aSnapshot, aTrip, aVehicle, EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { describe, expect, it } from 'vitest';
import { addSums, figuresOf, newAreasState, sumLegs, takeAreaMinutes } from '../area-speeds.ts';
import { joinTrails } from '../trails/join.ts';
import { unpackPoints } from '../trails/updates.ts';
import { follow } from './follow.ts';
import { newFollowingState } from './state.ts';

const OPTIONS = { heartbeatSeconds: 60, evictAfterPolls: 30 };
const AREAS = parseAreas(strips({ all: [-1e5, 1e5], west: [-1e5, 3_000], east: [3_000, 1e5] }));

function run(snapshots: Snapshot[], { ends = true } = {}) {
  const [differ, state, areas] = [newDifferState(), newFollowingState(), newAreasState()];
  const diffs = snapshots.map((snapshot) => diffSnapshot(differ, snapshot, OPTIONS));
  if (ends) diffs.push(diffEnd(differ, { time: 0, retire: true }));
  const steps = diffs.map(({ publication }) => follow(state, 'feed', publication, ['feed']));
  for (const { legs } of steps) sumLegs(areas, AREAS, legs);
  const sums = addSums(
    new Map(),
    takeAreaMinutes(areas).flatMap((minute) => minute.sums),
  );
  const updates = steps.flatMap(({ trails }) => [...trails]);
  const trailOf = (part: 'points' | 'kept') =>
    joinTrails(
      [...new Set(updates.map(({ trail }) => trail.vehicle))].map((vehicle) =>
        updates
          .flatMap((update) => (update.trail.vehicle === vehicle ? unpackPoints(update[part]) : []))
          .map((point) => ({ ...point, vehicle })),
      ),
      7_200,
    );
  return {
    state,
    positions: steps.flatMap(({ positions }) => positions),
    trail: trailOf('points'),
    thinned: trailOf('kept'),
    figures: (area = 'all') => figuresOf(sums.get(area)),
  };
}

const runDrives = (...drives: Vehicle[][]) => run(snapshotsOf(...drives));
const runReports = (reports: Report[]) => runDrives(drive('v1', reports));
const standing = (start: number, seconds: number, east: number) => steadily({ speed: 0, start, seconds, east });

describe('area speeds', () => {
  it('weighs a vehicle by its time, not by how often it reports', () => {
    const { figures } = runDrives(
      drive('often', steadily({ speed: 5, every: 2, seconds: 3_000 }), { delay: 100 }),
      drive('seldom', steadily({ speed: 15, every: 30, seconds: 3_000 }), { delay: 300, trip: aTrip('t2') }),
    );
    expect(figures().speed).toBeCloseTo(10, 1);
    expect(figures().delay).toBe(200);
  });

  it('shares a leg between the areas that it crosses', () => {
    const { figures } = runReports(steadily({ speed: 20, every: 100, seconds: 400, east: -2_000 }));
    for (const area of ['west', 'east']) expect(figures(area).seconds).toBeCloseTo(150, -1);
  });

  it('goes by the positions when the feed sends km/h', () => {
    expect(runDrives(drive('v1', steadily({ speed: 15 }), { speed: 54 })).figures().speed).toBe(15);
  });

  it('counts a halt on the way, without the jitter during it', () => {
    const random = seededRandom(1);
    const halt = range(119).map((second): Report => [151 + second, 1_490 + 20 * random(), 20 * random() - 10]);
    const onward = steadily({ start: 270, seconds: 120, east: 1_500 });
    expect(runReports([...steadily({ seconds: 150 }), ...halt, ...onward]).figures().speed).toBeCloseTo(2_400 / 360, 1);
  });

  it.each<{ what: string; reports: Report[] }>([
    { what: 'a layover before the trip', reports: [...standing(0, 210, 0), ...steadily({ start: 240 })] },
    { what: 'a layover after it', reports: [...steadily(), ...standing(630, 210, 6_000)] },
    {
      what: 'a long halt',
      reports: [...steadily(), ...standing(630, 540, 6_000), ...steadily({ start: 1_200, east: 6_000 })],
    },
    { what: 'a long silence', reports: [...steadily(), ...steadily({ start: 1_000, east: 6_100 })] },
    { what: 'a jump away and back', reports: steadily().with(9, [270, 2_700, 1_200]) },
    { what: 'a jump for good', reports: [...steadily(), ...steadily({ start: 630, east: 15_000 })] },
    { what: 'a wrong first position', reports: steadily().with(0, [0, 0, 9_000]) },
  ])('leaves out $what', ({ reports }) => {
    expect(runReports(reports).figures().speed).toBe(10);
  });

  it('leaves out the way to the first stop while the trip is not yet due', () => {
    const snapshots = snapshotsOf(drive('v1', [...steadily({ speed: 1 }), ...steadily({ start: 630, east: 900 })]));
    const statusAt = (time: number) => (time <= T + 600 ? 'upcoming' : 'running');
    const withTrips = snapshots.map((one) => ({ ...one, trips: [aTrip('t1', { status: statusAt(one.time) })] }));
    expect(run(withTrips).figures()).toMatchObject({ speed: 10, delay: 60 });
  });

  it('counts all of a few seconds in mid-trip, the slow and the standing too', () => {
    const glimpses = range(30).map((index) =>
      drive(`v${index}`, steadily({ speed: [0, 3, 15][index % 3], every: 1, seconds: 3 }), {
        trip: aTrip(`t${index}`),
        isUnderWay: true,
      }),
    );
    expect(runDrives(...glimpses).figures()).toMatchObject({ speed: 6, seconds: 90 });
  });

  it('counts from the first position in mid-trip, but still not the layover after it', () => {
    const reports = [...steadily({ seconds: 120 }), ...standing(125, 30, 1_200)];
    expect(runDrives(drive('v1', reports, { isUnderWay: true })).figures()).toMatchObject({ speed: 10, seconds: 120 });
  });

  it('keeps following a vehicle whose positions come years late', () => {
    const late = snapshotsOf(drive('v1', steadily())).map((one) => ({ ...one, time: one.time + 1e8 }));
    expect(run(late).figures()).toMatchObject({ speed: 10, seconds: 570 });
  });

  it('believes a fast train', () => {
    const { figures, trail } = runReports(steadily({ speed: 80 }));
    expect(figures().speed).toBe(80);
    expect(trail.filter(({ gap }) => !gap)).toHaveLength(21);
  });

  it('counts coupled units once', () => {
    const units = [drive('front', steadily({ east: 70 })), drive('rear', steadily({ start: 7 }))];
    expect(runDrives(...units).figures()).toMatchObject({ speed: 10, seconds: 577 });
  });

  it('gives no speed for too little data, and no delay where none is known', () => {
    expect(runReports(steadily({ seconds: 90 })).figures()).toEqual({
      speed: null,
      delay: null,
      count: 2,
      seconds: 60,
    });
  });
});

describe('a trail', () => {
  it('keeps its corners, its ends and a point every half minute when thinned', () => {
    const reports = range(201).map(
      (second): Report => [second, 10 * Math.min(second, 107), 10 * Math.max(0, second - 107)],
    );
    const { thinned } = runReports(reports);
    expect(thinned.map(({ time }) => time - T)).toEqual([0, 30, 60, 90, 107, 137, 167, 197, 200]);
  });

  it('never joins two vehicles that share an id', () => {
    const alternating = steadily().map(([time, east], step): Report => [time, east, step % 3 === 2 ? 9_000 : 0]);
    expect(new Set(runReports(alternating).trail.map((point) => metresOf(point)[1]))).toEqual(new Set([0]));
  });

  it('marks a lasting jump and a silence as gaps', () => {
    const parts = [steadily({ seconds: 60 }), steadily({ start: 90, seconds: 60, east: 9_000 })];
    const { trail } = runReports([...parts.flat(), [500, 9_700]]);
    expect(trail.filter(({ gap }) => gap).map(({ time }) => time - T)).toEqual([90, 500]);
  });

  it('drops a wrong first position', () => {
    expect(runReports(steadily().with(0, [0, 0, 9_000])).trail[0]).toMatchObject({ time: T + 30, gap: false });
  });

  it('follows the vehicle that runs the trip, not one that is parked under its name', () => {
    const { trail } = runDrives(drive('parked', standing(0, 600, -5_000)), drive('running', steadily()));
    expect(new Set(trail.map(({ vehicle }) => vehicle))).toEqual(new Set(['running']));
  });

  it('goes on with the vehicle that takes over', () => {
    const { trail } = runDrives(drive('a', steadily()), drive('b', steadily({ start: 660, seconds: 60, east: 6_000 })));
    expect(trail.map(({ vehicle }) => vehicle).join('')).toBe(`${'a'.repeat(21)}bbb`);
  });

  it("has the feed's speed, else that between the points", () => {
    const reports = drive('v1', steadily({ seconds: 60 }));
    const { trail } = runDrives(reports.with(2, { ...at(reports, 2), speed: 7.5 }));
    expect(trail.map(({ speed }) => speed)).toEqual([null, 10, 7.5]);
  });
});

describe('positions', () => {
  const [first, second] = [drive('v1', [[0, 0]]), drive('v1', [[10, 100]])];

  it('come once each, though a vehicle goes missing and returns, or its clock steps back', () => {
    const polls = [second, [], second, first, second].map((vehicles, index) => aSnapshot(T + 10 + index, { vehicles }));
    expect(run(polls).positions.map(({ time }) => time)).toEqual([T + 10]);
  });

  it("take the snapshot's time where they have none, and need coordinates", () => {
    const vehicles = [aVehicle('v1', placeAt(0)), aVehicle('v2', { lat: null, lon: null })];
    expect(run([aSnapshot(T + 5, { vehicles })]).positions).toMatchObject([{ vehicle: 'v1', time: T + 5 }]);
  });

  it("have the vehicle's own delay, else that of its trip while the trip is live", () => {
    const trips = [aTrip('__proto__', { delay: 95 })];
    const reports = drive('v1', steadily({ seconds: 60 }), {
      trip: aTrip('__proto__', { key: 'x', serviceDate: null }),
    });
    const polls = snapshotsOf(reports.with(1, { ...at(reports, 1), delay: 0 }));
    const { positions } = run(polls.map((poll, index) => ({ ...poll, trips: index < 2 ? trips : [] })));
    expect(positions.map(({ delay }) => delay)).toEqual([95, 0, null]);
  });

  it("follow each change of their trip's delay, and its end", () => {
    const delays = [10, 10, 20, null, null, 30];
    const polls = snapshotsOf(drive('v1', steadily({ seconds: 150 }))).map((poll, index) => ({
      ...poll,
      trips: delays[index] ? [aTrip('t1', { delay: delays[index] })] : [],
    }));
    expect(run(polls).positions.map(({ delay }) => delay)).toEqual(delays);
  });

  it('leave no state behind when a vehicle falls silent, or its feed ends', () => {
    const polls = [aSnapshot(T, { vehicles: first, trips: [aTrip('t1')] })];
    const sizes = ({ state }: ReturnType<typeof run>) => Object.values(state).map(({ size }) => size);
    expect(sizes(run(polls, { ends: false }))).toEqual([1, 1, 0, 0, 1]);
    expect(sizes(run([...polls, aSnapshot(T + 720)], { ends: false }))).toEqual([0, 0, 0, 0, 1]);
    expect(sizes(run(polls))).toEqual([0, 0, 0, 0, 0]);
  });
});
