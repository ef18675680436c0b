import { at, range } from '@linepulse/base';
import { openFeed, readSnapshot } from '@linepulse/formats/gtfs-realtime';
import { MINUTE, type Snapshot } from '@linepulse/model';
import { createCity } from '@linepulse/simulator';
import type { Timetable } from '@linepulse/timetable';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { feedBody } from '@linepulse/tools/testing/feeds';
import { timetableFrom, timetableOfZip } from '@linepulse/tools/testing/timetables';
import { drive, type Waypoint } from '@linepulse/tools/testing/tracking';
import { packForecast, unpackForecast } from '@linepulse/tracking';
import { describe, expect, it } from 'vitest';
import { diffSnapshot } from './diff.ts';
import { type DifferState, newDifferState, type TableName } from './state.ts';

function restarted(stored: DifferState): DifferState {
  const state = newDifferState();
  for (const name of Object.keys(state) as TableName[])
    state[name].restore(Object.fromEntries(stored[name].storedTable().toReversed()));
  return state;
}

/** For each snapshot, the forecasts that it published, by trip id. */
function forecastsOf(snapshots: Snapshot[], timetable: Timetable, { isRestarted = false } = {}) {
  let state = newDifferState();
  return snapshots.map((snapshot) => {
    if (isRestarted) state = restarted(state);
    const { changes } = diffSnapshot(state, snapshot, {
      heartbeatSeconds: 60,
      evictAfterPolls: 30,
      timetables: [timetable],
    }).publication;
    return Object.fromEntries(
      changes.flatMap(({ entity, value }) =>
        entity === 'trip' && value.forecast ? [[value.tripId, unpackForecast(value.forecast)]] : [],
      ),
    ) as Record<string, ReturnType<typeof unpackForecast>>;
  });
}

describe('our forecasts', async () => {
  const timetable = await timetableFrom({
    calls: {
      t1: 'A 08:00, B 08:03, C 08:06, D 08:09',
      t2: 'A 08:20, B 08:23, C 08:26, D 08:29',
    },
  });
  const STOP_METRES = 1_112;
  /** Two trips, of which the first loses some time between B and C, and the second has just left A. */
  function delayAtEnd(lostSeconds: number): number {
    const first: Waypoint[] = [
      [-60, 0],
      [0, 0],
      [180, STOP_METRES],
      [360 + lostSeconds, 2 * STOP_METRES],
      [540 + lostSeconds, 3 * STOP_METRES],
    ];
    const second: Waypoint[] = [
      [1_140, 0],
      [1_200, 0],
      [1_290, STOP_METRES / 2],
    ];
    const snapshots = [first, second].flatMap((way, index) =>
      drive(way).map(({ time, lat, lon }) => {
        const vehicle = {
          id: `v${index}`,
          tripId: `t${index + 1}`,
          startDate: '20260105',
          time: T + time,
          lat: lat ?? 0,
          lon: lon ?? 0,
        };
        return readSnapshot(openFeed(feedBody({ time: T + time, vehicles: [vehicle] })), T + time, [timetable])
          .snapshot;
      }),
    );
    return (
      forecastsOf(snapshots, timetable)
        .findLast(({ t2 }) => t2)
        ?.t2?.own.delays.at(-1) ?? Number.NaN
    );
  }

  it('expect a vehicle to lose much of what the one before lost on the way ahead', () => {
    const lost = delayAtEnd(180) - delayAtEnd(0);
    expect(lost).toBeGreaterThan(90);
    expect(lost).toBeLessThan(180);
  });

  it('use nothing later than their own time, and are the same after a restart', async () => {
    const city = createCity({ seed: Number(process.env.SEED ?? 1), lines: 3, vehicles: 15 });
    const planned = await timetableOfZip(city.timetableZip(2026));
    const snapshotsUpTo = (polls: number) =>
      range(polls).map((poll) => {
        const time = T + (poll * MINUTE) / 2;
        return readSnapshot(openFeed(city.vehiclePositions(time)), time, [planned]).snapshot;
      });
    const whole = forecastsOf(snapshotsUpTo(60), planned);
    expect(Object.keys(at(whole, 39)).length).toBeGreaterThan(5);
    for (const polls of [7, 40]) expect(forecastsOf(snapshotsUpTo(polls), planned)).toEqual(whole.slice(0, polls));
    expect(forecastsOf(snapshotsUpTo(40), planned, { isRestarted: true })).toEqual(whole.slice(0, 40));
  });

  it('are packed without loss', () => {
    const own = { firstCall: 3_300, delays: [-1_800, -1_773, -1_745, -1_772, -1_800, 21_600, 0] };
    const next = { firstCall: 0, delays: [5, 5], tripId: 'a b  c' };
    for (const forecast of [{ own }, { own, next }]) expect(unpackForecast(packForecast(forecast))).toEqual(forecast);
  });
});
