import { MINUTE } from '@linepulse/model';
import type { Coverage } from '@linepulse/observing';
import { type PlannedTrip, secondsAt } from '@linepulse/timetable';

/** A planned call is covered by a prediction that was made this near to its planned time. */
export const COVERED_WITHIN_SECONDS = 15 * MINUTE;

/** The time of a call that is predicted: its arrival, or at the first stop its departure. */
export const plannedSecondsOf = ({ arrivals, departures }: PlannedTrip, call: number): number =>
  secondsAt(call === 0 ? departures : arrivals, call);

/** Goes through the calls of a trip that coverage is a share of. A trip that runs by frequency has none. */
export function forPlannedCalls(
  planned: PlannedTrip,
  dayStart: number,
  watched: Coverage,
  onCall: (call: number, time: number) => void,
): void {
  const { length } = planned.pattern.stops;
  if (planned.frequencies.length > 0 || length < 2) return;
  for (let call = 0; call < length; call++) {
    const time = dayStart + plannedSecondsOf(planned, call);
    if (watched.holds(time, time)) onCall(call, time);
  }
}
