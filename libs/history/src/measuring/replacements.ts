import { type StopVisit, timeOf } from '@linepulse/observing';
import type { Stop } from '@linepulse/timetable';
import type { Course } from './day-trip.ts';

/** A visit that another feed laid on the timetable carries the times of the trip that was replaced. */
const scheduledTimeOf = ({ timing, plannedDeparture, plannedArrival }: StopVisit): number | null =>
  timing === null ? (plannedDeparture ?? plannedArrival) : null;

const unknownStop = (id: string): Stop => ({
  id,
  name: null,
  code: null,
  lat: null,
  lon: null,
  station: id,
  locationType: 0,
});

/** A replacement's own plan, with a call for each visit. Null if its feed gave it no scheduled time. */
export function replacementCourse({ timetable, trip, origin }: Course, visits: StopVisit[]): Course | null {
  if (visits.every((visit) => scheduledTimeOf(visit) === null)) return null;
  let latest = origin + (trip.departures[0] ?? 0);
  const departures = visits.map((visit) => {
    latest = scheduledTimeOf(visit) ?? timeOf(visit) ?? latest;
    return latest - origin;
  });
  const arrivals = visits.map((visit, call) => {
    const own = scheduledTimeOf(visit) === null ? null : visit.plannedArrival;
    return own === null ? (departures[call] ?? 0) : own - origin;
  });
  const stopIds = visits.map(({ stop }) => stop ?? '');
  const stops = stopIds.map((id) => timetable.stops.get(id) ?? unknownStop(id));
  const regular = visits.map(() => 'regular' as const);
  const pattern = {
    stops,
    stopIds,
    sequences: visits.map(({ sequence }, call) => sequence ?? call),
    // A call with no scheduled time counts no more than one that the timetable leaves blank.
    timings: visits.map((visit) => (scheduledTimeOf(visit) === null && !visit.skipped ? 'interpolated' : 'exact')),
    pickups: regular,
    dropOffs: regular,
    headsigns: visits.map(() => null),
  } as const;
  const isAtEnd = visits.length > 1 && stops.at(-1)?.station === trip.pattern.stops.at(-1)?.station;
  const mayGoOn = !isAtEnd && visits.at(-1)?.actualDeparture !== null;
  return { timetable, trip: { ...trip, pattern, arrivals, departures }, origin, isTimed: true, mayGoOn };
}
