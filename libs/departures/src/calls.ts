import { isImplausible, secondsOfGtfsTime } from '@linepulse/model';
import type { Run, RunCall } from './run.ts';

export const DEPARTURE_STATUSES = ['predicted', 'scheduled', 'cancelled', 'skipped'] as const;

/** One call of a run, as a rider sees it. Its times are the departure's, or at the last stop the arrival's. */
export interface Departure {
  run: Run;
  call: RunCall;
  /** Its place among the run's calls. */
  place: number;
  /** Where it will be made, which a feed may have moved from `call.stop`. */
  stop: string | null;
  status: (typeof DEPARTURE_STATUSES)[number];
  plannedTime: number | null;
  /** Null where the feed gives no time for a trip that has no plan. */
  expectedTime: number | null;
  delay: number | null;
  isBehind: boolean;
  mayBoard: boolean;
  mayAlight: boolean;
  /** `stop_headsign`, else the trip's own. */
  headsign: string | null;
}

const deciding = ({ isLast }: RunCall, arrival: number | null, departure: number | null) =>
  isLast ? (arrival ?? departure) : (departure ?? arrival);

export const predictedTimeOf = (call: RunCall): number | null =>
  call.isSkipped ? null : deciding(call, call.arrival, call.departure);

/** A call with no prediction is behind, whatever the timetable says, once a later one has been made. */
function lastCallMade({ calls, callsBehind }: Run, now: number): number {
  const isMade = (call: RunCall) => (predictedTimeOf(call) ?? now) < now && !isImplausible(call.delay);
  return Math.max(calls.findLastIndex(isMade), callsBehind - 1);
}

export function departureOf(run: Run, call: RunCall, place: number, now: number): Departure {
  const plannedTime = deciding(call, call.plannedArrival, call.plannedDeparture);
  const predictedTime = predictedTimeOf(call);
  const served = predictedTime === null ? 'scheduled' : 'predicted';
  const status = run.isCancelled ? 'cancelled' : call.isSkipped ? 'skipped' : served;
  // A trip with no plan has only the feed's time, even for a call that it will not make.
  const expectedTime =
    status === 'predicted' ? predictedTime : (plannedTime ?? deciding(call, call.arrival, call.departure));
  const isOvertaken = (status === 'scheduled' || expectedTime === null) && place <= lastCallMade(run, now);
  const { pattern, headsign = null } = run.plan?.planned ?? {};
  const inPattern = call.call ?? -1;
  return {
    run,
    call,
    place,
    stop: call.assignedStop ?? call.stop,
    status,
    plannedTime,
    expectedTime,
    delay: status === 'predicted' ? call.delay : null,
    isBehind: isOvertaken || (expectedTime ?? now) < now,
    mayBoard: !call.isLast && pattern?.pickups[inPattern] !== 'none',
    mayAlight: call.call !== 0 && pattern?.dropOffs[inPattern] !== 'none',
    headsign: pattern?.headsigns[inPattern] ?? headsign,
  };
}

/** Every call of a run, in travel order. */
export const departuresOf = (run: Run, now: number): Departure[] =>
  run.calls.map((call, place) => departureOf(run, call, place, now));

/** The seconds between the runs of a trip that keeps only a headway. Null for one that keeps times. */
export function headwayOf({ plan, trip }: Run): number | null {
  if (!plan || plan.dayStart !== null) return null;
  const start = secondsOfGtfsTime(trip.startTime) ?? 0;
  const { frequencies } = plan.planned;
  const span = frequencies.find(({ startSeconds, endSeconds }) => startSeconds <= start && start < endSeconds);
  return (span ?? (frequencies.length === 1 ? frequencies[0] : undefined))?.headwaySeconds ?? null;
}
