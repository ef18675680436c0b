import { at, range } from '@linepulse/base';
import { type TripInstance, tripKey, type Vehicle } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import { type MadeCall, newTrackerState, Tracker, type TripPlace } from '@linepulse/tracking';
import { aVehicle, EIGHT_O_CLOCK } from './entities.ts';

/** Seconds from 08:00, and metres north and east of (60, 25). */
export type Waypoint = [seconds: number, north: number, east?: number];
/** A vehicle at so many seconds from 08:00. */
export type Said = Omit<Partial<Vehicle>, 'time'> & { time: number; tripId?: string | null };

export const spot = (north: number, east = 0) => ({ lat: 60 + north / 111_195, lon: 25 + east / 55_597 });

/** Fixes at even times of a vehicle that moves evenly from each waypoint to the next. */
export function drive(way: Waypoint[], more: (time: number) => Partial<Said> = () => ({}), every = 20): Said[] {
  const [[start], [end]] = [at(way, 0), at(way, way.length - 1)];
  return range(Math.floor((end - start) / every) + 1).map((n) => {
    const time = start + n * every;
    const next = Math.max(
      1,
      way.findIndex(([seconds]) => seconds >= time),
    );
    const [[t0, north0, east0 = 0], [t1, north1, east1 = 0]] = [at(way, next - 1), at(way, next)];
    const share = (time - t0) / (t1 - t0);
    return { time, ...spot(north0 + share * (north1 - north0), east0 + share * (east1 - east0)), ...more(time) };
  });
}

function instanceOf(timetable: Timetable | null, tripId: string): TripInstance {
  const timetableId = timetable?.trip(tripId) ? timetable.id : null;
  const name = { tripId, serviceDate: '20260105', startTime: null, line: 'r1', direction: null };
  return { key: tripKey(name), ...name, timetableId };
}

/** Runs the tracker alone, with one step for each fix. A vehicle is `v1` on trip `t1` unless it says otherwise. */
export function track(timetable: Timetable | null, fixes: Said[], { isRestarted = false } = {}) {
  let state = newTrackerState();
  const calls = new Map<string, MadeCall & { tripId: string | null; vehicleId: string; isInferred: boolean }>();
  const places = new Map<number, TripPlace | null>();
  const step = (work: (tracker: Tracker) => void) => {
    const tracker = new Tracker(state, timetable ? [timetable] : []);
    work(tracker);
    for (const { trip, vehicleId, isInferred, calls: made } of tracker.passages) {
      for (const call of made) {
        const name = `${trip.key} ${call.sequence} ${call.stop} ${call.noticedAt}`;
        calls.set(name, { ...call, tripId: trip.tripId, vehicleId, isInferred });
      }
    }
    if (!isRestarted) return tracker;
    const stored = state;
    state = newTrackerState();
    for (const name of ['tracks', 'leads'] as const)
      state[name].restore(Object.fromEntries(stored[name].storedTable()));
    return tracker;
  };
  for (const { tripId = 't1', key = 'v1', time, ...said } of fixes.toSorted((a, b) => a.time - b.time)) {
    const trip = tripId === null ? null : instanceOf(timetable, tripId);
    const tracker = step((one) => {
      one.see(aVehicle(key, { lat: null, lon: null, line: 'r1', trip, ...said }), EIGHT_O_CLOCK + time);
      one.sweep(EIGHT_O_CLOCK + time);
    });
    places.set(time, tracker.placeOfVehicle('v1'));
  }
  const findings = new Tracker(state, []).findings();
  step((tracker) => tracker.end());
  return { calls: [...calls.values()], places, findings, state };
}
