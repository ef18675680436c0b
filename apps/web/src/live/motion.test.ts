import type { PlaybackTrack, Vehicle } from '@linepulse/api/answers';
import { describe, expect, it } from 'vitest';
import { markersAt } from '../playback/tracks.ts';
import { DataClock } from './data-clock.ts';
import { MovingVehicle } from './moving-vehicle.ts';

const longitudeOf = ({ x }: { x: number }) => (x - 0.5) * 360;

describe('a live vehicle', () => {
  const unknown = {
    label: null,
    speed: null,
    bearing: null,
    line: null,
    lineName: null,
    direction: null,
    headsign: null,
    occupancy: null,
    occupancyPercent: null,
    inferred: false,
  };
  const tripless = { tripId: null, tripKey: null, stop: null, stopName: null, delay: null, time: null };
  const report = (lon: number): Vehicle => ({
    entity: 'vehicle',
    id: 'v9',
    feed: 'buses',
    lat: 0,
    lon,
    ...unknown,
    ...tripless,
  });

  it('glides to a report in the time since the last, and heads that way', () => {
    const vehicle = new MovingVehicle('v9', report(0), 0, 0);
    vehicle.update(report(0.002), 10, 10_000);
    // Its trip's delay changes, which is no new position.
    vehicle.update({ ...report(0.002), delay: 30 }, 12, 12_000);
    vehicle.advance(15_000);
    expect(longitudeOf(vehicle)).toBeCloseTo(0.001, 6);
    expect(vehicle.bearing).toBeCloseTo(90);
  });

  it('does not glide over a leap', () => {
    const vehicle = new MovingVehicle('v9', report(0), 0, 0);
    vehicle.update(report(1), 10, 10_000);
    vehicle.advance(10_000);
    expect(longitudeOf(vehicle)).toBeCloseTo(1, 6);
  });
});

it('plays a vehicle back between its positions, but not across a long silence', () => {
  const none = [null, null, null];
  const track: PlaybackTrack = {
    ...{ feed: 'buses', vehicle: 'v9', line: null, tripKey: null, speed: none, bearing: none, delay: none },
    ...{ seconds: [0, 20, 600], lat: [0, 0, 0], lon: [1, 2, 3], occupancy: none, occupancyPercent: none },
  };
  const longitudesAt = (time: number) =>
    markersAt([track], 1_000, time).map((marker) => longitudeOf(marker).toFixed(2));
  expect([999, 1_005, 1_080, 1_300, 1_600].map(longitudesAt)).toEqual([[], ['1.25'], ['2.00'], [], ['3.00']]);
});

it('counts a snapshot as old as the server says, though the stream has only just sent it', () => {
  const clock = new DataClock();
  clock.observe(1_000, 600, 0);
  clock.observe(1_000, 0, 1_000);
  expect(clock.now(2_000)).toBe(1_602);
});
