/**
 * Stop visits: one for each trip instance and call, from the best source that saw it. They depend on event time alone,
 * never on the order in which feeds are read or rows are written.
 */

export type { VisitBatch } from './core/batch.ts';
export { VISITS, visitWriter } from './statistic.ts';
export { type FeedRecord, latestWatchedTime, loadFeedRecords, storeWatches } from './store/coverage.ts';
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
export { replaceVisits } from './store/replace.ts';
export { deleteObservedDay, storeTripRecords, storeVisitBatches } from './store/write.ts';
