import { at } from '@linepulse/base';
import type { ExpectedCall } from '@linepulse/formats/gtfs-realtime';
import {
  addDays,
  gtfsTime,
  localDate,
  parseStartDate,
  partsOfKey,
  secondsOfGtfsTime,
  serviceDayStart,
  type TripInstance,
  tripKey,
} from '@linepulse/model';
import { type Plan, type PlannedTrip, planOf, type Timetable, type Timetables } from '@linepulse/timetable';

/** A trip instance with all its calls, and what is expected of each. */
export interface Run {
  trip: TripInstance;
  plan: Plan | null;
  isCancelled: boolean;
  calls: RunCall[];
  /** How many of them its vehicle is known to have left behind. */
  callsBehind: number;
  /** Null where only the timetable tells of it. */
  said: { feed: string; source: 'feed' | 'position'; asOf: number; vehicleId: string | null } | null;
}

export interface RunCall extends ExpectedCall {
  /** Its place in the plan's pattern. */
  call: number | null;
  isLast: boolean;
}

/** How many days after its service date a trip may still run. */
const REACH_DAYS = 3;

/** The instant that a plan's times count from. A trip that keeps a headway has one only by its start time. */
export function originOf({ timetable, planned, dayStart }: Plan, { serviceDate, startTime }: TripInstance) {
  const start = secondsOfGtfsTime(startTime);
  if (dayStart !== null || serviceDate === null || start === null) return dayStart;
  return serviceDayStart(serviceDate, timetable.timeZone) + start - at(planned.departures, 0);
}

/** A plan's calls, with nothing expected of them. */
function plannedCalls({ planned }: Plan, origin: number): RunCall[] {
  const { stopIds, sequences } = planned.pattern;
  return stopIds.map((stop, call) => ({
    call,
    isLast: call === stopIds.length - 1,
    stop,
    assignedStop: null,
    sequence: at(sequences, call),
    plannedArrival: origin + at(planned.arrivals, call),
    plannedDeparture: origin + at(planned.departures, call),
    arrival: null,
    departure: null,
    delay: null,
    isSkipped: false,
  }));
}

export function scheduledRun(trip: TripInstance, plan: Plan | null): Run {
  const origin = plan && originOf(plan, trip);
  const calls = plan && origin !== null ? plannedCalls(plan, origin) : [];
  return { trip, plan, isCancelled: false, calls, callsBehind: 0, said: null };
}

/** The timetable in force, unless only another has the day. */
const timetableOn = ({ inUse }: Timetables, date: string): Timetable | undefined =>
  inUse.find(({ dates }) => dates !== null && dates.first <= date && date <= dates.last);

function runOf(timetable: Timetable, planned: PlannedTrip, date: string, start: number | null, around: Timetables) {
  const { id: tripId, line, direction } = planned;
  const name = { tripId, line, direction, serviceDate: date, startTime: start === null ? null : gtfsTime(start) };
  const trip = { key: tripKey(name), timetableId: timetable.id, ...name };
  return scheduledRun(trip, planOf(trip, around));
}

/** When the runs of a frequency trip start that are under way between two times of its day. */
function startsOf({ frequencies, departures, arrivals }: PlannedTrip, from: number, until: number): number[] {
  const earliest = from - (at(arrivals, arrivals.length - 1) - at(departures, 0));
  const starts = new Set<number>();
  for (const { startSeconds, endSeconds, headwaySeconds } of frequencies) {
    const first = startSeconds + Math.max(0, Math.ceil((earliest - startSeconds) / headwaySeconds)) * headwaySeconds;
    for (let start = first; start < endSeconds && start <= until; start += headwaySeconds) starts.add(start);
  }
  return [...starts];
}

/** The timetable's runs that call at a station, and are under way at some moment between two instants. */
export function scheduledRunsAt(station: string, from: number, until: number, around: Timetables): Run[] {
  const zone = around.inUse[0]?.timeZone ?? 'UTC';
  const runs: Run[] = [];
  // On the day that the clocks go forward, the service day begins the evening before.
  const lastDate = addDays(localDate(until, zone), 1);
  for (let date = addDays(localDate(from, zone), -REACH_DAYS); date <= lastDate; date = addDays(date, 1)) {
    const timetable = timetableOn(around, date);
    if (!timetable) continue;
    const dayStart = serviceDayStart(date, timetable.timeZone);
    for (const planned of timetable.tripsAtStation(station, date, from - dayStart, until - dayStart)) {
      const starts = planned.frequencies.length > 0 ? startsOf(planned, from - dayStart, until - dayStart) : [null];
      for (const start of starts) runs.push(runOf(timetable, planned, date, start, around));
    }
  }
  return runs;
}

/** The timetable's run that has a key, if it runs that day. */
export function scheduledRunNamed(key: string, around: Timetables): Run | null {
  const [tripId = '', dateText = null, startText = null] = partsOfKey(key);
  const date = parseStartDate(dateText);
  const timetable = date === null ? undefined : timetableOn(around, date);
  const planned = timetable?.trip(tripId);
  if (date === null || !timetable || !planned || !timetable.runsOn(planned, date)) return null;
  const start = planned.frequencies.length > 0 ? secondsOfGtfsTime(startText) : null;
  const run = runOf(timetable, planned, date, start, around);
  return run.trip.key === key && run.calls.length > 0 ? run : null;
}
