import { gtfsTime } from '@linepulse/model';
import type { Mess } from '../mess.ts';
import { drive } from './driving.ts';
import type { Operations } from './operations.ts';
import type { Run } from './run.ts';
import { tripIdOfRun, vehicleId } from './runs.ts';

/** One planned stop of one trip instance, and what became of it. Times are seconds since the epoch. */
export interface TrueVisit {
  tripId: string;
  serviceDate: string;
  /** `HH:MM:SS` for a run of a frequency-based trip, else null. */
  startTime: string | null;
  line: string;
  direction: number;
  stop: string;
  station: string;
  sequence: number;
  isTimepoint: boolean;
  isLast: boolean;
  /** A skipped stop is driven past, and a missed one is left out by a detour. One where nobody waited is served. */
  outcome: 'served' | 'skipped' | 'missed' | 'cancelled';
  plannedArrival: number;
  plannedDeparture: number;
  /** Null at the first stop, and where the stop was not served. */
  actualArrival: number | null;
  /** Null at the last stop, and where the stop was not served. */
  actualDeparture: number | null;
  vehicleId: string | null;
  /** The kinds of mess that its line, its vehicle and its trip have, if any. */
  mess?: Mess;
}

function* visitsOf(run: Run, from: number, to: number): Generator<TrueVisit> {
  const { line, day, pattern, plannedStart, cancelled } = run;
  const tripId = tripIdOfRun(run);
  const startTime = line.byFrequency ? gtfsTime(run.startSeconds) : null;
  for (const [index, { stop, arrival, departure, skipped, missed }] of drive(run).entries()) {
    const time = cancelled ? plannedStart + stop.departure : departure;
    if (time < from || time >= to) continue;
    const isServed = !cancelled && !skipped;
    const isLast = index === pattern.stops.length - 1;
    const passed = missed ? 'missed' : 'skipped';
    const unserved = cancelled ? 'cancelled' : passed;
    yield {
      tripId,
      serviceDate: day.date,
      startTime,
      line: line.id,
      direction: pattern.direction,
      stop: stop.platform.id,
      station: stop.platform.station.id,
      sequence: stop.sequence,
      isTimepoint: stop.isTimepoint,
      isLast,
      outcome: isServed ? 'served' : unserved,
      plannedArrival: plannedStart + stop.arrival,
      plannedDeparture: plannedStart + stop.departure,
      actualArrival: isServed && index > 0 ? arrival : null,
      actualDeparture: isServed && !isLast ? departure : null,
      vehicleId: cancelled ? null : vehicleId(run, index),
      ...(run.mess.length > 0 && { mess: run.mess }),
    };
  }
}

export function* trueVisits(operations: Operations, from: number, to: number): Generator<TrueVisit> {
  for (const run of operations.runsDuring(from, to)) yield* visitsOf(run, from, to);
}
