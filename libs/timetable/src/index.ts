/**
 * GTFS timetables. An import streams its tables, counts bad rows as findings, and otherwise throws an
 * `InputError` that names the file and the cause. A timetable never changes, and its id follows its content.
 */

export { fingerprintOfPath } from './files/source.ts';
export * from './find-trip.ts';
export { IMPORTER_EDITION, importTimetable } from './import.ts';
export { TIMETABLE_LIMITS } from './limits.ts';
export {
  findCall,
  lastCallOf,
  misfitInTime,
  type Plan,
  planOf,
  type Surroundings,
  stationOf,
  type Timetables,
  timetablesOf,
} from './plan.ts';
export {
  coversDay,
  nextRelease,
  type Release,
  releaseInForce,
  releasesInUse,
  releasesOnDay,
  summaryOf,
  type TimetableSummary,
} from './releases.ts';
export { deserializeTimetable, serializeTimetable } from './serialize.ts';
export * from './timetable.ts';
export { countUnderWay, plannedShare, RollCall } from './under-way.ts';
