import type { Call, TripStatus, TripUpdate } from '@linepulse/model';
import type { HeldCalls } from './state.ts';

const WITHDRAWN: readonly TripStatus[] = ['cancelled', 'deleted', 'implausible'];

/** Whether nothing about a call lies ahead. A skip never does. */
export const isDue = ({ arrival, departure }: Call, time: number): boolean => (departure ?? arrival ?? time) <= time;

export const sameCalls = (a: Call[], b: Call[]): boolean =>
  a.length === b.length &&
  a.every(({ stop, sequence, arrival, departure }, index) => {
    const other = b[index];
    return (
      stop === other?.stop && sequence === other.sequence && arrival === other.arrival && departure === other.departure
    );
  });

function isSameCall(a: Call, b: Call, { timetableId }: TripUpdate): boolean {
  if (timetableId !== null || a.stop === null || b.stop === null) return a.sequence === b.sequence;
  // A train may change platform. Some feeds number whichever stop comes next 0 or 1, which tells nothing.
  return a.stop === b.stop || (a.sequence === b.sequence && (a.sequence ?? 0) > 1);
}

/**
 * Of the calls that were about to be made, those that the trip has now left behind without a last word. A call also
 * leaves the list when its prediction slips beyond the near term, but then the trip is still heading for it,
 * or for the stop before.
 */
export function droppedCalls({ ahead, lastPassed }: HeldCalls, trip: TripUpdate, time: number): Call[] {
  if (ahead.length === 0 || WITHDRAWN.includes(trip.status)) return [];
  const firstKept = ahead.findIndex(
    (call) => (call.stop !== null && call.stop === trip.stop) || trip.calls.some((now) => isSameCall(call, now, trip)),
  );
  if (firstKept >= 0) return ahead.slice(0, firstKept);
  if (trip.stop === null) return ahead.filter((call) => isDue(call, time));
  return trip.stop === lastPassed ? [] : ahead;
}
