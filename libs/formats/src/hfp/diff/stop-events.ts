import { type Passage, toSeconds } from '@linepulse/model';
import type { HfpCall, HfpReport } from '../report.ts';
import { type FeedTime, isNewer } from './clock.ts';
import type { HfpState, OpenCall, ReportedTrip } from './tables.ts';

/** Enough for events that come out of order, and for the last unit of a train. */
const OPEN_CALLS = 3;

/** Whether a stop event is newer than the vehicle's last of its kind. If so, it is the last from now on. */
export function admitStopEvent(
  { stopEvents }: HfpState,
  { event, vehicle, timeMs }: HfpReport,
  time: FeedTime,
  isLagging: boolean,
): boolean {
  const receivedAt = time.now;
  const times = stopEvents.get(vehicle.key) ?? { receivedAt };
  const lastMs = times[event] ?? 0;
  if (!isNewer(timeMs, lastMs, isLagging) && !time.isFromMendedLead(toSeconds(lastMs))) return false;
  times[event] = timeMs;
  times.receivedAt = receivedAt;
  stopEvents.set(vehicle.key, times);
  return true;
}

export function forgetStopEvents({ stopEvents }: HfpState, receivedBefore: number): void {
  for (const [vehicleId, { receivedAt }] of stopEvents) if (receivedAt < receivedBefore) stopEvents.delete(vehicleId);
}

/** The call with an event added, or null if the event adds nothing. */
function withEvent(call: OpenCall, { event, vehicle, timeMs }: HfpReport): OpenCall | null {
  const time = toSeconds(timeMs);
  const { arrival, departure, departedBy } = call;
  if (event === 'ARS') return arrival === null && time <= (departure ?? time) ? { ...call, arrival: time } : null;
  if (time < (arrival ?? time)) return null;
  // DEP comes only at the edge of the stop's radius, so it yields to the others. A vehicle may move off twice.
  const corrects = vehicle.key === call.vehicleId && (event === 'PDE' || (event === 'PAS' && departedBy === 'DEP'));
  if (departure !== null && !corrects) return null;
  return { ...call, arrival: arrival ?? (event === 'PAS' ? time : null), departure: time, departedBy: event };
}

/** Adds a stop event to its trip's call, and gives the whole call so far. Coupled units share one. */
export function passageOf(
  reported: ReportedTrip,
  report: HfpReport,
  { stop, sequence, plannedTime }: HfpCall,
): Passage | null {
  const known = reported.calls.find(
    (call) => call.stop === stop && (sequence === null ? call.plannedTime === plannedTime : call.sequence === sequence),
  );
  const blank = {
    stop,
    sequence,
    arrival: null,
    departure: null,
    skipped: false,
    plannedTime,
    vehicleId: report.vehicle.key,
    departedBy: null,
  };
  const call = withEvent(known ?? blank, report);
  if (!call) return null;
  reported.calls = [...reported.calls.filter((other) => other !== known), call].slice(-OPEN_CALLS);
  const { arrival, departure } = call;
  return {
    trip: reported.trip,
    vehicleId: call.vehicleId,
    source: 'event',
    calls: [{ stop, sequence, arrival, departure, skipped: false }],
  };
}
