import { at, getOrCreate } from '@linepulse/base';
import { gtfsTime, secondsOfGtfsTime, serviceDayStart, type TripInstance } from '@linepulse/model';
import { hasExactTimes } from './find-trip.ts';
import type { PlannedTrip, Timetable } from './timetable.ts';

export interface Timetables {
  /** The network's timetables, the one in force first. */
  inUse: readonly Timetable[];
  /** Holds every one that a trip at hand names. */
  byId: ReadonlyMap<string, Timetable>;
}

export interface Surroundings extends Timetables {
  /** Dates the trips that neither a feed nor a timetable dates. */
  timeZone: string;
}

/** The stops of a trip, where a timetable lists them. */
export interface Plan {
  timetable: Timetable;
  planned: PlannedTrip;
  /** The instant that its times count from; null for a trip that keeps a headway, whose times are only a template. */
  dayStart: number | null;
}

const byTimetable = new WeakMap<Timetable, Map<string, PlannedTrip[]>>();

function frequencyTripsOf(timetable: Timetable, line: string): PlannedTrip[] {
  const byLine = getOrCreate(byTimetable, timetable, () => new Map<string, PlannedTrip[]>());
  return getOrCreate(byLine, line, () =>
    timetable
      .tripsOfLine(line)
      .filter(({ frequencies, pattern }) => frequencies.length > 0 && pattern.stops.length >= 2),
  );
}

/** The frequency trip behind an instance that is named by its line and start alone, if exactly one fits. */
function frequencyTripOf(timetable: Timetable, named: TripInstance): PlannedTrip | undefined {
  const { line, direction, serviceDate, startTime } = named;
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

function planByFrequency(trip: TripInstance, { inUse }: Timetables): Plan | null {
  for (const timetable of inUse) {
    const planned = frequencyTripOf(timetable, trip);
    if (planned) return { timetable, planned, dayStart: null };
  }
  return null;
}

export function planOf(trip: TripInstance, around: Timetables): Plan | null {
  const { tripId, timetableId, serviceDate, added, copyOf, isReplacement } = trip;
  if (isReplacement || (added && (copyOf === undefined || timetableId === null))) return null;
  if (tripId === null) return planByFrequency(trip, around);
  const timetable = timetableId === null ? around.inUse.find((one) => one.trip(tripId)) : around.byId.get(timetableId);
  const planned = timetable?.trip(copyOf ?? tripId);
  if (!timetable || !planned || planned.pattern.stops.length < 2) return null;
  const isTemplate = copyOf !== undefined || planned.frequencies.length > 0;
  if (timetableId === null || serviceDate === null) return isTemplate ? { timetable, planned, dayStart: null } : null;
  const dayStart = serviceDayStart(serviceDate, timetable.timeZone);
  if (!isTemplate) return { timetable, planned, dayStart };
  const start = secondsOfGtfsTime(trip.startTime);
  const isTimed = start !== null && (copyOf !== undefined || hasExactTimes(planned, start));
  return { timetable, planned, dayStart: isTimed ? dayStart + start - at(planned.departures, 0) : null };
}

export const timetablesOf = (inUse: readonly Timetable[]): Timetables => ({
  inUse,
  byId: new Map(inUse.map((one) => [one.id, one])),
});

export const lastCallOf = ({ planned }: Plan): number => planned.pattern.stops.length - 1;

export const stationOf = (stop: string, { inUse }: Pick<Timetables, 'inUse'>): string =>
  inUse.find(({ stops }) => stops.has(stop))?.stops.get(stop)?.station ?? stop;

/**
 * The index of the call that a feed means. A sequence counts if the stop does not contradict it. Of several calls
 * at the stop, or failing that at its station, the one with the least `misfit` is taken, and the later on a tie.
 */
export function findCall(
  { timetable, planned }: Plan,
  { stop, sequence }: { stop: string | null; sequence: number | null },
  misfit: (call: number) => number,
): number | null {
  const { stops, stopIds, sequences } = planned.pattern;
  const numbered = sequence === null ? -1 : sequences.indexOf(sequence);
  if (numbered >= 0 && stopIds[numbered] === stop) return numbered;
  const station = stop === null ? null : (timetable.stops.get(stop)?.station ?? stop);
  if (numbered >= 0 && (station === null || at(stops, numbered).station === station)) return numbered;

  const hasVeryStop = stop !== null && stopIds.includes(stop);
  let best: number | null = null;
  for (let call = 0; call < stopIds.length; call++) {
    const fits = hasVeryStop ? stopIds[call] === stop : stops[call]?.station === station;
    if (fits && (best === null || misfit(call) <= misfit(best))) best = call;
  }
  return best;
}

/** How far a call's planned time is from `time`, when the plan's times count from `origin`. Else earlier is better. */
export const misfitInTime =
  ({ planned }: Plan, origin: number | null, time: number) =>
  (call: number): number =>
    origin === null ? call : Math.abs(origin + at(planned.departures, call) - time);
