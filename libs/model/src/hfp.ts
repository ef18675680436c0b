import type { Reject } from './snapshot.ts';

// These cross Redis once for every message. A new field needs a place in libs/codecs/src/hfp.ts.

/** A position; arrived at a stop; moving off; out of the stop's radius; passed without stopping. */
export const HFP_EVENTS = ['VP', 'ARS', 'PDE', 'DEP', 'PAS'] as const;
export type HfpEvent = (typeof HFP_EVENTS)[number];

export type HfpJourney = [
  line: string,
  direction: number,
  serviceDate: string,
  /** Seconds into the service day, past 24 hours for a start after midnight. */
  startSeconds: number,
  plannedStart: number,
  /** Both are null unless a timetable has the journey. */
  tripId: string | null,
  timetableId: string | null,
];

export type HfpProgress = [
  /** `origin` and `onward` need a timetable, which says whether the next stop is still the first. */
  stage: 'origin' | 'onward' | 'unknown' | 'finished' | 'implausible',
  nextStop: string | null,
  nextStation: string | null,
  delay: number | null,
];

export type HfpPosition = [
  lat: number | null,
  lon: number | null,
  speed: number | null,
  bearing: number | null,
  isAtStop: boolean,
  lineName: string | null,
  headsign: string | null,
];

/** The planned time is the vehicle's own. It tells two calls at one stop apart without a timetable. */
export type HfpCall = [stop: string, sequence: number | null, plannedTime: number | null];

type ReportOf<Event, Detail> = [
  event: Event,
  vehicleId: string,
  /** The latest time of receipt in the batch so far, in seconds. */
  receivedAt: number,
  /** By the vehicle's clock. */
  timeMs: number,
  journey: HfpJourney,
  progress: HfpProgress,
  detail: Detail,
];
export type HfpPositionReport = ReportOf<'VP', HfpPosition>;
export type HfpStopReport = ReportOf<Exclude<HfpEvent, 'VP'>, HfpCall>;
export type HfpReport = HfpPositionReport | HfpStopReport;

/** Consecutive messages of a feed, each in exactly one of the three groups. One with none only says that time passed. */
export interface HfpBatch {
  /** They may be made one at a time, as they are gone through. */
  reports: Iterable<HfpReport>;
  errors: Reject[];
  skipped: number;
  /** Everything received before this instant has been sent. */
  until: number;
}
