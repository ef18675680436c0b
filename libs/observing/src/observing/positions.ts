import { MINUTE, type PositionPassage, type Vehicle } from '@linepulse/model';
import { planOf } from '@linepulse/timetable';
import type { Span } from '../merging/trip-record.ts';
import type { Step } from './step.ts';

type Crossing = PositionPassage['calls'][number]['arrival'];

const spanOf = (crossing: Crossing): Span | undefined =>
  crossing ? [crossing.after, crossing.by, crossing.precision] : undefined;

/** A trip that a vehicle names has been seen, even if it makes no visit. Once a minute is often enough to say so. */
export function noteVehicle(step: Step, { trip }: Vehicle, time: number): void {
  if (!trip) return;
  const known = step.state.runs.get(step.keyOf(trip));
  if (!known || time - known.lastSeen >= MINUTE) step.meet(trip, time);
}

export function takePositionPassage(step: Step, { trip, vehicleId, saidAt, calls }: PositionPassage): void {
  const [feedTrip, plan] = [step.meet(trip, saidAt), planOf(trip, step.around)];
  for (const { call, stop, sequence, noticedAt, arrival, departure, occupancy, occupancyPercent } of calls) {
    const word = {
      stop,
      sequence,
      noticedAt,
      arrival: arrival?.time ?? null,
      departure: departure?.time ?? null,
      skipped: false,
      source: 'position',
      saidAt,
    } as const;
    const seen = { arrivalSpan: spanOf(arrival), departureSpan: spanOf(departure), occupancy, occupancyPercent };
    step.tell(feedTrip, plan, word, call, vehicleId, seen);
  }
}
