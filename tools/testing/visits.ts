import type { Candidate, TripRecord } from '@linepulse/observing';
import { EIGHT_O_CLOCK } from './entities.ts';

/** A visit from positions, planned at eight o'clock and made on time, unless told otherwise. */
export function aVisit(stop: string, sequence: number | null, overrides: Partial<Candidate> = {}): Candidate {
  const planned = { plannedArrival: EIGHT_O_CLOCK, plannedDeparture: EIGHT_O_CLOCK, timing: 'exact' } as const;
  const actual = { actualArrival: EIGHT_O_CLOCK, actualDeparture: EIGHT_O_CLOCK, source: 'position' } as const;
  const rest = {
    isFirst: false,
    isLast: false,
    skipped: false,
    vehicleId: null,
    precision: null,
    occupancy: null,
    occupancyPercent: null,
    saidAt: EIGHT_O_CLOCK,
    noticedAt: null,
  };
  return { stop, station: stop, sequence, ...planned, ...actual, ...rest, ...overrides };
}

/** A trip of line `r7`, as `storeTripRecords` takes it. */
export function aTripRecord(tripId: string, overrides: Partial<TripRecord> = {}): TripRecord {
  const serviceDate = overrides.serviceDate ?? '20260105';
  const name = { key: `${tripId}~${serviceDate}`, tripId, serviceDate, startTime: null, isDated: true };
  const seen = { firstSeen: EIGHT_O_CLOCK, lastSeen: EIGHT_O_CLOCK, status: 'listed', statusAt: null } as const;
  return { ...name, line: 'r7', direction: 0, timetableId: null, ...seen, added: false, visits: [], ...overrides };
}
