/**
 * Stop visits: one for each trip instance and call, from the best source that saw it. They depend on event time alone,
 * never on the order in which feeds are read or rows are written.
 */

export { packVisitNews, unpackVisitNews, type VisitNews } from './core/batch.ts';
export {
  Coverage,
  type FeedCoverage,
  hashOfLine,
  newWatchState,
  type Stretch,
  type WatchState,
  watch,
} from './core/coverage.ts';
export { settleTrips } from './core/merging/same-trip.ts';
export { type Candidate, type Sighting, timeOf } from './core/merging/sighting.ts';
export { observe, timetablesNeeded } from './core/observing/observe.ts';
export { findCall, misfitInTime } from './core/observing/plan.ts';
export { routeOf } from './core/observing/positions/route.ts';
export { newObserverState, type ObserverState } from './core/observing/state.ts';
export {
  belongsInTides,
  STOP_VISITS_COLUMNS,
  stopVisitRows,
  TRIPS_PERFORMED_COLUMNS,
  tripPerformedRow,
} from './core/tides.ts';
export { type ObservedTrip, presentVisit, type StopVisit, type Visit, visitsOf } from './core/visit.ts';
export { mergeStaleVisitNews, mergeVisitNews, storeVisitNews } from './store/arriving.ts';
export { type FeedRecord, loadFeedRecords, storeWatches } from './store/coverage.ts';
export {
  latestDayOfData,
  linesSeenOn,
  loadTripsByKey,
  loadTripsOfLine,
  loadTripVersions,
  storedNetworks,
} from './store/days.ts';
export { packTrip } from './store/packing.ts';
export { loadTrips, observedDays, readTrips, type TripFilter } from './store/read.ts';
export { deleteObservedDay, storeSightings } from './store/write.ts';
