import { range } from '@linepulse/base';
import { diffSnapshot, newDifferState } from '@linepulse/diff';
import { HOUR, type Snapshot } from '@linepulse/model';
import { aSnapshot, aTrip, aVehicle, EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { expect, it } from 'vitest';
import { closeQuality, measureDiffs, measureQuality, newQualityState } from './measure.ts';
import { meanOf, mergeQuality } from './tally.ts';

/** The hours of snapshots that each take `lateSeconds` to arrive. */
function hoursOf(snapshots: Snapshot[], lateSeconds = 0) {
  const [state, published] = [newQualityState(), newDifferState()];
  const closed = snapshots.map((snapshot) => {
    const hour = measureQuality(state, published, { snapshot, receivedAtMs: (snapshot.time + lateSeconds) * 1000 });
    measureDiffs(state, published, [diffSnapshot(published, snapshot, { heartbeatSeconds: 60, evictAfterPolls: 30 })]);
    return hour;
  });
  return [...closed, closeQuality(state)].filter((hour) => hour !== null);
}
const wholeOf = (...given: Parameters<typeof hoursOf>) => mergeQuality(T, hoursOf(...given));

it('measures freshness and the real cadence, hour by hour', () => {
  const hours = hoursOf(
    [0, 30, 60, 180, HOUR].map((offset) => aSnapshot(T + offset)),
    7,
  );
  expect(hours).toMatchObject([
    { start: T, snapshots: 4, tallies: { age: [4, 28, 7], interval: [3, 180, 120] } },
    { start: T + HOUR, snapshots: 1, tallies: { interval: [1, 3_420, 3_420] } },
  ]);
});

it('tells how often vehicles report from how often the feed is made', () => {
  const polls = range(7).map((poll) =>
    aSnapshot(T + poll * 10, { vehicles: [aVehicle('v9', { time: T + 30 * Math.floor(poll / 3) })] }),
  );
  const whole = wholeOf(polls);
  expect([meanOf(whole, 'interval'), meanOf(whole, 'positionInterval')]).toEqual([10, 30]);
});

it('gives the shares of implausible trips, and of stale and impossible positions', () => {
  const skipped = (reason: string) => ({ entity: 'vehicle', outcome: 'skipped', reason, id: 'v', detail: '' }) as const;
  const trips = [aTrip('a'), aTrip('b', { status: 'implausible' })];
  const rejects = ['stale-position', 'stale-position', 'null-island'].map(skipped);
  const whole = wholeOf([aSnapshot(T, { trips, vehicles: [aVehicle('v9')], rejects })]);
  expect(
    (['implausibleTrip', 'stalePosition', 'impossiblePosition'] as const).map((name) => meanOf(whole, name)),
  ).toEqual([0.5, 0.5, 0.25]);
});

it.each([
  { speed: 54, expected: [{ code: 'speeds-in-kmh', count: 4, example: 'vehicle v0 sends 54 and moves at 15 m/s' }] },
  { speed: 17, expected: [] },
])('judges a speed of $speed from vehicles that move at 15 m/s', ({ speed, expected }) => {
  const fleetAt = (seconds: number) =>
    range(4).map((number) => aVehicle(`v${number}`, { speed, time: T + seconds, lat: 60 + (15 * seconds) / 111_195 }));
  expect(
    wholeOf([0, 20].map((seconds) => aSnapshot(T + seconds, { vehicles: fleetAt(seconds) }))).findings,
  ).toMatchObject(expected);
});
