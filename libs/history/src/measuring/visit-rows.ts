import { localHour } from '@linepulse/model';
import { type DayTrip, isLastCall, plannedArrival, plannedDeparture } from './day-trip.ts';
import { type Headway, spacingOf } from './headways.ts';
import { metresAlong } from './line-axis.ts';
import type { LineDay } from './line-day.ts';
import { type Run, runsOf, STRETCH_KINDS, type StretchKind } from './running-times.ts';
import { type Verdict, verdictOnTrip } from './verdicts.ts';

/** What a trip's rows depend on, apart from its own visits. */
export interface JudgedTrip {
  day: LineDay;
  dayTrip: DayTrip;
  /** Its own within the day. */
  number: number;
  verdicts: (Verdict | null)[];
  headways: (Headway | undefined)[];
}

/** One planned or observed visit. */
export interface VisitRow extends Pick<JudgedTrip, 'day' | 'dayTrip' | 'number'> {
  call: number;
  verdict: Verdict | null;
  hour: number | null;
  firstOfTrip: number;
  headway: Headway | undefined;
  /** In the order of `STRETCH_KINDS`. */
  runs: (Run | undefined)[];
}

/** The bit of `first_of_trip` that counts each trip once in a row of figures, without a search for distinct trips. */
export const firstOfTripBit = (atTimepoints: boolean, byStation: boolean, byHour: boolean): number =>
  1 << (4 * Number(atTimepoints) + 2 * Number(byStation) + Number(byHour));

/** Makes the function that tells in which ways each of a trip's calls, given in turn, is its first. */
function firstMarker(atTimepoints: boolean) {
  const hoursByStation = new Map<string | undefined, number>();
  let hoursOfTrip = 0;
  return (station: string | undefined, hour: number): number => {
    const marksOf = (hours: number, byStation: boolean) =>
      (hours === 0 ? firstOfTripBit(atTimepoints, byStation, false) : 0) |
      (hours & (1 << hour) ? 0 : firstOfTripBit(atTimepoints, byStation, true));
    const hoursHere = hoursByStation.get(station) ?? 0;
    const marks = marksOf(hoursOfTrip, false) | marksOf(hoursHere, true);
    hoursByStation.set(station, hoursHere | (1 << hour));
    hoursOfTrip |= 1 << hour;
    return marks;
  };
}

export function visitRowsOf({ day, dayTrip, number, verdicts, headways }: JudgedTrip): VisitRow[] {
  const isObserved = dayTrip.status === 'observed';
  const metres = isObserved ? metresAlong(dayTrip, day.timetable) : null;
  const runs = isObserved ? STRETCH_KINDS.map((kind) => runsOf(dayTrip, kind, metres, day.coverage)) : [];
  const [markAmongAll, markAmongTimepoints] = [firstMarker(false), firstMarker(true)];
  return verdicts.map((verdict, call) => {
    const hour = verdict && localHour(verdict.time, day.timeZone);
    const station = dayTrip.stops[call]?.station;
    const counts = hour !== null && verdict?.outcome !== 'unwatched' && verdict?.outcome !== 'upcoming';
    const firstOfTrip = counts
      ? markAmongAll(station, hour) | (verdict?.isTimepoint ? markAmongTimepoints(station, hour) : 0)
      : 0;
    const runsFromHere = runs.map((ofKind) => ofKind[call]);
    return { day, dayTrip, number, call, verdict, hour, firstOfTrip, headway: headways[call], runs: runsFromHere };
  });
}

type Column = [
  type: 'VARCHAR' | 'BOOLEAN' | 'SMALLINT' | 'INTEGER' | 'BIGINT' | 'DOUBLE' | 'TIMESTAMPTZ',
  read: (row: VisitRow) => string | number | boolean | null | undefined,
];

const planned =
  (timeAt: typeof plannedArrival) =>
  ({ dayTrip: { course, stops }, call }: VisitRow) =>
    course?.isTimed && call < stops.length ? timeAt(course, call) : null;

const ofPlannedHeadways =
  (term: (seconds: number) => number) =>
  ({ headway }: VisitRow) =>
    headway?.planned.length ? headway.planned.reduce((sum, seconds) => sum + term(seconds), 0) : null;

/** What the names of a kind of stretch's columns begin with. */
export const RUN_PREFIXES: Record<StretchKind, string> = {
  stops: 'run',
  timepoints: 'timepoint_run',
  ends: 'trip_run',
};

const runColumns = STRETCH_KINDS.flatMap((kind, index): [string, Column][] => [
  [`${RUN_PREFIXES[kind]}_to`, ['VARCHAR', ({ runs }) => runs[index]?.toStation]],
  [`${RUN_PREFIXES[kind]}_seconds`, ['INTEGER', ({ runs }) => runs[index]?.seconds]],
  [`${RUN_PREFIXES[kind]}_planned`, ['INTEGER', ({ runs }) => runs[index]?.planned]],
  [`${RUN_PREFIXES[kind]}_lost`, ['INTEGER', ({ runs }) => runs[index]?.lost]],
  [`${RUN_PREFIXES[kind]}_metres`, ['INTEGER', ({ runs }) => runs[index]?.metres]],
  [`${RUN_PREFIXES[kind]}_interpolated`, ['BOOLEAN', ({ runs }) => runs[index]?.isInterpolated]],
]);

/** The wide table, after `service_date`. docs/reference/exports.md describes it. */
export const VISIT_COLUMNS: Record<string, Column> = {
  agency: ['VARCHAR', ({ day }) => day.agency],
  line: ['VARCHAR', ({ day }) => day.line],
  direction: ['BIGINT', ({ dayTrip }) => dayTrip.direction],
  trip: ['INTEGER', ({ number }) => number],
  trip_id: ['VARCHAR', ({ dayTrip }) => dayTrip.tripId],
  trip_key: ['VARCHAR', ({ dayTrip }) => dayTrip.tripKey],
  trip_verdict: ['VARCHAR', ({ dayTrip }) => verdictOnTrip(dayTrip)],
  planned_start: ['TIMESTAMPTZ', ({ dayTrip: { course } }) => course && plannedDeparture(course, 0)],
  call: ['INTEGER', ({ call }) => call + 1],
  stop: ['VARCHAR', ({ dayTrip, call }) => dayTrip.stops[call]?.id],
  station: ['VARCHAR', ({ dayTrip, call }) => dayTrip.stops[call]?.station],
  is_timepoint: ['BOOLEAN', ({ verdict }) => verdict?.isTimepoint ?? false],
  is_last: ['BOOLEAN', ({ dayTrip, call }) => isLastCall(dayTrip, call)],
  planned_arrival: ['TIMESTAMPTZ', planned(plannedArrival)],
  planned_departure: ['TIMESTAMPTZ', planned(plannedDeparture)],
  actual_arrival: ['TIMESTAMPTZ', ({ dayTrip, call }) => dayTrip.arrivals[call]],
  actual_departure: ['TIMESTAMPTZ', ({ dayTrip, call }) => dayTrip.departures[call]],
  outcome: ['VARCHAR', ({ verdict }) => verdict?.outcome],
  delay: ['INTEGER', ({ verdict }) => verdict?.delay],
  hour: ['SMALLINT', ({ hour }) => hour],
  first_of_trip: ['SMALLINT', ({ firstOfTrip }) => firstOfTrip],
  leaving_hour: [
    'SMALLINT',
    ({ day, dayTrip, call }) => {
      const time = dayTrip.departures[call] ?? dayTrip.arrivals[call] ?? null;
      return time === null ? null : localHour(time, day.timeZone);
    },
  ],
  headway: ['INTEGER', ({ headway }) => headway?.seconds],
  spacing: ['VARCHAR', ({ headway }) => headway && spacingOf(headway)],
  planned_headways: ['INTEGER', ofPlannedHeadways(() => 1)],
  planned_headway_sum: ['DOUBLE', ofPlannedHeadways((seconds) => seconds)],
  planned_headway_squares: ['DOUBLE', ofPlannedHeadways((seconds) => seconds ** 2)],
  ...Object.fromEntries(runColumns),
  occupancy: ['VARCHAR', ({ dayTrip, call }) => dayTrip.loads[call]?.occupancy],
  occupancy_percent: ['INTEGER', ({ dayTrip, call }) => dayTrip.loads[call]?.occupancyPercent],
};
