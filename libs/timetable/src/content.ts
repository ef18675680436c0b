import type { Finding } from '@linepulse/model';
import type { PackedLists } from './packed.ts';
import type { Agency, Frequency, Line, Stop, Timetable, Timing } from './timetable.ts';

/** Stands in an array of integers for a value that is absent. */
export const NONE = -1;
export const TIMINGS: readonly Timing[] = ['exact', 'approximate', 'interpolated'];
export const UNITS_PER_DEGREE = 1e7;

/** Dates are numbers here, such as 20270310. */
export interface Service {
  id: string;
  /** `weekdays` starts on Monday. */
  period: { first: number; last: number; weekdays: boolean[] } | null;
  added: number[];
  removed: number[];
}

/** One entry per trip in each array. Numbers are indexes into the lists of `Content`, or `NONE`. */
export interface TripColumns {
  ids: string[];
  lines: Int32Array;
  services: Int32Array;
  shapes: Int32Array;
  /** 0, 1 or `NONE`. */
  directions: Int32Array;
  /** Indexes into `labels`. */
  headsigns: Int32Array;
  blocks: Int32Array;
  labels: string[];
}

export interface StopTimes {
  count: number;
  /** For each stop: its index, its sequence, and its index in `TIMINGS`. */
  patterns: PackedLists;
  /** For each stop: arrival and departure, in seconds after the first departure. */
  profiles: PackedLists;
  patternOfTrip: Int32Array;
  profileOfTrip: Int32Array;
  /** The first departure, or `NONE`. */
  startOfTrip: Int32Array;
  /** Absent where every call is regular and has no headsign of its own. */
  boarding?: Boarding;
}

export interface Boarding {
  /** For each stop: its pickup and its drop-off as indexes in `ACCESSES`, and its index in `headsigns` or `NONE`. */
  lists: PackedLists;
  listOfTrip: Int32Array;
  headsigns: string[];
}

export interface Shapes {
  ids: string[];
  /** Longitudes and latitudes in turn, in `UNITS_PER_DEGREE`. */
  paths: PackedLists;
  pathOfShape: Int32Array;
}

/** All that a timetable holds, as JSON values and typed arrays, so that it stores and loads as it is. */
export interface Content {
  timeZone: string;
  agencies: Agency[];
  lines: Line[];
  stops: Stop[];
  services: Service[];
  dates: Timetable['dates'];
  trips: TripColumns;
  frequencies: [trip: number, frequencies: Frequency[]][];
  stopTimes: StopTimes;
  shapes: Shapes;
  findings: Finding[];
}
