import { field, REJECT, type ValueOf, VEHICLE } from '@linepulse/model';

/** A position; arrived at a stop; moving off; out of the stop's radius; passed without stopping. */
export const HFP_EVENTS = ['VP', 'ARS', 'PDE', 'DEP', 'PAS'] as const;
export type HfpEvent = (typeof HFP_EVENTS)[number];

/** A trip as HFP names it. */
const HFP_TRIP = {
  line: field.id,
  direction: field.number,
  serviceDate: field.text,
  /** Seconds into the service day, past 24 hours for a start after midnight. */
  startSeconds: field.number,
  plannedStart: field.instant,
  /** Both are null unless a timetable has the trip. */
  tripId: field.id.orNull(),
  timetableId: field.text.orNull(),
};
export type HfpTrip = ValueOf<typeof HFP_TRIP>;

/** The planned time is the vehicle's own. It tells two calls at one stop apart without a timetable. */
const HFP_CALL = { stop: field.id, sequence: field.number.orNull(), plannedTime: field.instant.orNull() };
export type HfpCall = ValueOf<typeof HFP_CALL>;

/** One message, with all that a timetable has to say about it. */
const HFP_REPORT = {
  event: field.oneOf(HFP_EVENTS),
  /** The latest time of receipt in the batch so far. */
  receivedAt: field.instant,
  /** By the vehicle's clock. */
  timeMs: field.number,
  trip: field.object(HFP_TRIP),
  /** `origin` and `onward` need a timetable, which says whether the next stop is still the first. */
  stage: field.oneOf(['origin', 'onward', 'unknown', 'finished', 'implausible']),
  /** The differ fills in its `line`, `trip` and `isUnderWay`. */
  vehicle: field.object(VEHICLE),
  /** That of the vehicle's next stop. */
  station: field.id.orNull(),
  /** What a stop event is about; null for a position. */
  call: field.object(HFP_CALL).orNull(),
};
export type HfpReport = ValueOf<typeof HFP_REPORT>;
export type Stage = HfpReport['stage'];

/** Consecutive messages of a feed, each in exactly one of the three groups. One with none only says that time passed. */
export const HFP_BATCH = {
  reports: field.packed(field.object(HFP_REPORT)),
  errors: field.list(field.object(REJECT)),
  skipped: field.number,
  /** Everything received before this instant has been sent. */
  until: field.instant,
};
export type HfpBatch = ValueOf<typeof HFP_BATCH>;
