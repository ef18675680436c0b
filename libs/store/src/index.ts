/** Everything that lives in PostgreSQL. Every write can be repeated, in any order, and leaves the same rows. */
export { Database, type Query } from './database.ts';
export { addGeometryViews } from './positions/geometry-views.ts';
export { dropExpiredPositions, dropOldestPositions } from './positions/partitions.ts';
export { type PositionFilter, readPositions, storedPositionRange } from './positions/read.ts';
export { storePositions } from './positions/write.ts';
export { type FeedRecord, loadFeedRecords, storeWatches } from './punctuality/coverage.ts';
export {
  latestDayOfData,
  linesSeenOn,
  loadTripsByKey,
  loadTripsOfLine,
  loadTripVersions,
  storedNetworks,
} from './punctuality/days.ts';
export {
  beginSummary,
  type DaySummary,
  extendSummary,
  loadScorecards,
  loadSummaries,
  loadTotals,
} from './punctuality/summaries.ts';
export { deleteQuality, latestQualityStart, loadQuality, storeQuality } from './quality.ts';
export { tableBytes } from './sizes.ts';
export { addRelease, deleteReleasesBefore, loadReleases, loadTimetable, storeTimetable } from './timetables.ts';
export { mergeStaleVisitNews, mergeVisitNews, storeVisitNews } from './visits/arriving.ts';
export { loadTrips, type ObservedDay, observedDays, readTrips, type TripFilter } from './visits/read.ts';
export { deleteObservedDay, storeSightings } from './visits/write.ts';
export {
  latestWindowStart,
  listSpans,
  loadSpans,
  loadWindows,
  type StoredSpan,
  type WindowFilter,
} from './windows/read.ts';
export { rollUpNext } from './windows/roll-up.ts';
export { deleteSpans, storeWindow } from './windows/write.ts';
