import type { Alert, Snapshot, TripUpdate, Vehicle } from '@linepulse/model';

/** 2026-01-05T08:00:00Z, a Monday, and the start of a window. */
export const EIGHT_O_CLOCK = 1_767_600_000;

/** A trip of line `r7` that runs a minute late towards stop `s1`, unless told otherwise. */
export function aTrip(tripId: string, overrides: Partial<TripUpdate> = {}): TripUpdate {
  const name = { key: `${tripId}~20260105`, tripId, serviceDate: '20260105', startTime: null, timetableId: null };
  const place = { line: 'r7', direction: 0, stop: 's1', station: overrides.stop === undefined ? 's1' : overrides.stop };
  const state = { status: 'running', delay: 60, predictedTime: null, vehicleId: null } as const;
  return { ...name, ...place, ...state, calls: [], ...overrides };
}

export function aVehicle(key: string, overrides: Partial<Vehicle> = {}): Vehicle {
  const position = { lat: 60.17, lon: 24.94, speed: null, bearing: null, time: null };
  const service = {
    line: 'r7',
    trip: null,
    stop: null,
    stopSequence: null,
    stopStatus: null,
    delay: null,
    occupancy: null,
    occupancyPercent: null,
  };
  return { key, label: null, ...position, ...service, lineName: null, headsign: null, ...overrides };
}

export function anAlert(key: string, overrides: Partial<Alert> = {}): Alert {
  const unset = { description: null, url: null, cause: null, effect: null, severity: null };
  return {
    key,
    header: 'Lift out of order',
    ...unset,
    activePeriods: [],
    selectors: [],
    translations: [],
    ...overrides,
  };
}

export const aSnapshot = (time: number, content: Partial<Snapshot> = {}): Snapshot => ({
  time,
  trips: [],
  vehicles: [],
  alerts: [],
  rejects: [],
  ...content,
});
