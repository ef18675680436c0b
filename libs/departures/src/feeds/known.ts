// A reader has only the timetable to look ids up in, so those that it lacks are not passed on. Where there is no
// timetable, or it has no such table, all are.
import type { TripInstance } from '@linepulse/model';
import type { Timetables } from '@linepulse/timetable';

const isKnownIn =
  (table: 'stops' | 'lines') =>
  (id: string | null, { inUse }: Timetables): boolean =>
    id === null || !inUse[0]?.[table].size || inUse.some((timetable) => timetable[table].has(id));

export const isKnownStop = isKnownIn('stops');
export const isKnownLine = isKnownIn('lines');

/** A trip that the timetable lacks still runs, so it is an extra one. Null if nothing is left to name it by. */
export function asKnown<Trip extends TripInstance>(trip: Trip, around: Timetables): Trip | null {
  const { tripId, timetableId, added } = trip;
  if (timetableId !== null) return trip;
  const isNamed = isKnownLine(trip.line, around);
  if (tripId === null) return isNamed ? trip : null;
  const planned = added ? undefined : around.inUse.map((timetable) => timetable.trip(tripId)).find(Boolean);
  const line = isNamed ? trip.line : (planned?.line ?? null);
  const isExtra = !planned && Boolean(around.inUse[0]?.tripCount);
  return isExtra ? { ...trip, line, added: true, isReplacement: undefined } : { ...trip, line };
}
