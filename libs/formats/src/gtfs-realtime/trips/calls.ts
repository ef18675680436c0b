import { type Call, isImplausible, NEAR_TERM_SECONDS } from '@linepulse/model';
import { secondsAt } from '@linepulse/timetable';
import { StopRelationship, type StopUpdate } from '../decode/messages.ts';
import { delayOf } from './feed-alone.ts';
import { ownDelay, type Run } from './timetabled.ts';

/** Gathers, in travel order, what a trip update says of the stops that are passed or nearly so. */
class NearTermCalls {
  readonly calls: Call[] = [];
  private reachedBeyond = false;

  constructor(private readonly time: number) {}

  skip(stop: string | null, sequence: number | null): void {
    if (!this.reachedBeyond) this.calls.push({ stop, sequence, arrival: null, departure: null, skipped: true });
  }

  /** Whether a stop that is reached at this time belongs in the list. */
  admits(reachedAt: number | null): boolean {
    if (reachedAt === null) return false;
    const isNear = reachedAt <= this.time + NEAR_TERM_SECONDS;
    this.reachedBeyond ||= !isNear;
    return isNear;
  }
}

export function feedAloneCalls(stops: StopUpdate[], time: number): Call[] {
  const near = new NearTermCalls(time);
  for (const update of stops) {
    const { sequence, relationship, arrivalTime: arrival, departureTime: departure } = update;
    if (relationship === StopRelationship.noData || (sequence === null && update.stopId === null)) continue;
    if (relationship === StopRelationship.skipped) near.skip(update.stopId, sequence);
    else if (near.admits(arrival ?? departure) && !isImplausible(delayOf(update))) {
      near.calls.push({ stop: update.stopId, sequence, arrival, departure, skipped: false });
    }
  }
  return near.calls;
}

export function timetabledCalls(run: Run, time: number): Call[] {
  const { planned, dayStart, updateOfCall } = run;
  const { stopIds, sequences } = planned.pattern;
  const near = new NearTermCalls(time);
  const delayed = (plannedSeconds: ArrayLike<number>, call: number, delay: number | null) =>
    delay === null ? null : dayStart + secondsAt(plannedSeconds, call) + delay;

  for (let call = 0; call < updateOfCall.length; call++) {
    const update = updateOfCall[call];
    if (!update || update.relationship === StopRelationship.noData) continue;
    const arrival = update.arrivalTime ?? delayed(planned.arrivals, call, update.arrivalDelay);
    const departure = update.departureTime ?? delayed(planned.departures, call, update.departureDelay);
    if (update.relationship === StopRelationship.skipped) near.skip(stopIds[call] ?? null, sequences[call] ?? null);
    else if (near.admits(arrival ?? departure) && !isImplausible(ownDelay(run, call, update))) {
      near.calls.push({
        stop: stopIds[call] ?? null,
        sequence: sequences[call] ?? null,
        arrival,
        departure,
        skipped: false,
      });
    }
  }
  return near.calls;
}
