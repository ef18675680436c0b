import { getOrCreate } from '@linepulse/base';
import { gtfsTime, type TripInstance } from '@linepulse/model';
import type { PlannedTrip, Timetable } from '@linepulse/timetable';

const byTimetable = new WeakMap<Timetable, Map<string, PlannedTrip[]>>();

function frequencyTripsOf(timetable: Timetable, line: string): PlannedTrip[] {
  const byLine = byTimetable.get(timetable) ?? new Map<string, PlannedTrip[]>();
  byTimetable.set(timetable, byLine);
  return getOrCreate(byLine, line, () =>
    timetable
      .tripsOfLine(line)
      .filter(({ frequencies, pattern }) => frequencies.length > 0 && pattern.stops.length >= 2),
  );
}

/** The frequency trip behind a run that is named by its line and start alone, if exactly one fits. */
export function frequencyTripOf(timetable: Timetable, run: TripInstance): PlannedTrip | undefined {
  const { line, direction, serviceDate, startTime } = run;
  if (line === null || serviceDate === null || startTime === null || !timetable.lines.has(line)) return undefined;
  const fitting = frequencyTripsOf(timetable, line).filter(
    (trip) =>
      (direction === null || trip.direction === null || trip.direction === direction) &&
      timetable.runsOn(trip, serviceDate) &&
      trip.frequencies.some(
        (span) => gtfsTime(span.startSeconds) <= startTime && startTime < gtfsTime(span.endSeconds),
      ),
  );
  return fitting.length === 1 ? fitting[0] : undefined;
}
