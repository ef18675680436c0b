/**
 * Stop visits: one for each trip instance and call, from the best source that saw it. They depend on event time alone,
 * never on the order in which feeds are read or rows are written.
 */

export {
  Coverage,
  type FeedCoverage,
  hashOfLine,
  newWatchState,
  type Stretch,
  type Watch,
  type WatchState,
  watch,
} from './measuring/coverage.ts';
export {
  DAY_KINDS,
  dayKindOf,
  FACETS,
  type Facet,
  type Facets,
  Groups,
  type Selection,
  uses,
} from './measuring/groups.ts';
export { HeadwayTally, tallyHeadways } from './measuring/headways.ts';
export { type Journey, plannedArrival, plannedDeparture, type ServiceDay } from './measuring/journey.ts';
export { lineAxisOf } from './measuring/line-axis.ts';
export { agencyOf, coursesOf, type LineDay, lineDayOf } from './measuring/line-day.ts';
export { type Lack, PUNCTUALITY_STATUSES, punctualityOf } from './measuring/punctuality.ts';
export { runningTimeOf, type Segments, tallyRunningTimes } from './measuring/running-times.ts';
export type { Scorecard } from './measuring/scorecard.ts';
export { journeysSeen } from './measuring/seen-journeys.ts';
export { DEFAULT_STANDARD, STOP_CHOICES, type Standard, type Sums, Tally, tallyScorecard } from './measuring/tally.ts';
export { type Totals, totalsOf } from './measuring/totals.ts';
export { scorecardOf } from './measuring/verdicts.ts';
export { condense, nameOfTrip, type SettledTrip, settleTrips } from './merging/same-trip.ts';
export type { Candidate, Sighting } from './merging/sighting.ts';
export { packVisitNews, unpackVisitNews, type VisitNews } from './news.ts';
export { observe, timetablesNeeded } from './observing/observe.ts';
export { newObserverState, type ObserverState } from './observing/state.ts';
export {
  belongsInTides,
  STOP_VISITS_COLUMNS,
  stopVisitRows,
  TRIPS_PERFORMED_COLUMNS,
  tripPerformedRow,
} from './tides.ts';
export { type ObservedTrip, presentVisit, type StopVisit, type Visit, visitsOf } from './visit.ts';
