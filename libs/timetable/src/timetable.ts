import { at } from '@linepulse/base';
import type { Finding } from '@linepulse/model';

export interface Agency {
  id: string | null;
  name: string | null;
  url: string | null;
}

export type Mode = 'tram' | 'metro' | 'rail' | 'bus' | 'ferry' | 'cable' | 'other';

export interface Line {
  id: string;
  agency: string | null;
  /** The short name, else the long one, else the id. */
  name: string;
  longName: string | null;
  routeType: number | null;
  mode: Mode;
  /** `#rrggbb`, always visible on a map, with a label colour that is readable on it. */
  color: string;
  textColor: string;
}

/** A feed may say 3 of a line that the timetable calls 704: a basic route type covers its extended ones. */
export function isOfType({ routeType, mode }: Line, wanted: number): boolean {
  if (routeType === null || routeType === wanted) return true;
  if (routeType < 100) return false;
  return wanted < 100 ? BASIC_MODES[wanted] === mode : wanted === routeType - (routeType % 100);
}

const BASIC_MODES = ['tram', 'metro', 'rail', 'bus', 'ferry'];

export interface Stop {
  id: string;
  name: string | null;
  code: string | null;
  lat: number | null;
  lon: number | null;
  /** The parent station's id, else the stop's own. */
  station: string;
  locationType: number;
}

/** Where a planned time comes from. Without any marked timepoint, every given time is `exact`. */
export type Timing = 'exact' | 'approximate' | 'interpolated';

/** Whether riders may board, or alight: GTFS's `pickup_type` and `drop_off_type`, in the order of their numbers. */
export const ACCESSES = ['regular', 'none', 'phone', 'driver'] as const;
export type Access = (typeof ACCESSES)[number];

/** The stops of a trip in travel order. Trips that call at the same stops in the same way share one object. */
export interface Pattern {
  stops: readonly Stop[];
  /** Theirs. A national feed's stop updates are checked against these, and a look at each stop would cost more. */
  stopIds: readonly string[];
  sequences: readonly number[];
  timings: readonly Timing[];
  pickups: readonly Access[];
  dropOffs: readonly Access[];
  /** `stop_headsign`. Where it is null, the trip's own headsign holds. */
  headsigns: readonly (string | null)[];
}

/** False for a call where nobody may board or alight, as at a depot or a mere timing point. */
export const servesRiders = ({ pickups, dropOffs }: Pattern, call: number): boolean =>
  pickups[call] !== 'none' || dropOffs[call] !== 'none';

export interface Frequency {
  startSeconds: number;
  endSeconds: number;
  headwaySeconds: number;
  exactTimes: boolean;
}

export interface PlannedTrip {
  id: string;
  line: string;
  direction: number | null;
  headsign: string | null;
  serviceId: string;
  shapeId: string | null;
  blockId: string | null;
  /** Empty unless the trip runs by frequency, when its times are only a template. */
  frequencies: readonly Frequency[];
  /** Has no stops where the timetable has no stop times for the trip. */
  pattern: Pattern;
  /** Seconds from the start of the service day, one for each stop of the pattern. Blanks are interpolated. */
  arrivals: ArrayLike<number>;
  departures: ArrayLike<number>;
}

/** One of a trip's planned times. The general `at` meets so many kinds of list that it is slow on all. */
export const secondsAt = (times: ArrayLike<number>, call: number): number => times[call] ?? at(times, call);

/** A GTFS timetable. It never changes; a new release is a new timetable with another id. */
export interface Timetable {
  /** A digest of the content. */
  readonly id: string;
  readonly timeZone: string;
  readonly agencies: readonly Agency[];
  readonly lines: ReadonlyMap<string, Line>;
  readonly stops: ReadonlyMap<string, Stop>;
  readonly tripCount: number;
  readonly stopTimeCount: number;
  /** The first and last service dates, as `YYYYMMDD`; null without a calendar. */
  readonly dates: { first: string; last: string } | null;
  readonly findings: readonly Finding[];

  trip(id: string): PlannedTrip | undefined;
  /** The same, and quicker for a caller that asks for trips in the same order again and again, as a feed lists them. */
  tripInTurn(id: string): PlannedTrip | undefined;
  /** A trip's number, from 0 up to `tripCount`. */
  indexOfTrip(id: string): number | undefined;
  tripsOfLine(line: string): readonly PlannedTrip[];
  /** One trip for each combination of shape and stops that a line has. */
  variantsOfLine(line: string): readonly PlannedTrip[];
  tripsOnDay(line: string, serviceDate: string): readonly PlannedTrip[];
  /** Trips of a line whose first departure is at `startSeconds`, on any day and in any direction. */
  tripsStarting(line: string, startSeconds: number): readonly PlannedTrip[];
  /** Trips of a service day that have left by `fromSeconds` and not arrived by `toSeconds`; none by frequency. */
  indexesUnderWay(serviceDate: string, fromSeconds: number, toSeconds: number): number[];
  /** Trips of a service day that call at a station and are under way at some time in a span; all those by frequency. */
  tripsAtStation(station: string, serviceDate: string, fromSeconds: number, toSeconds: number): readonly PlannedTrip[];
  /** The lines that call at a stop, or at any stop of a station, on any day. */
  linesAt(stop: string): string[];
  runsOn(trip: PlannedTrip, serviceDate: string): boolean;
  /** Longitudes and latitudes in turn. */
  shape(id: string): ArrayLike<number> | undefined;
}
