/**
 * Stop visits: one for each trip instance and call, from the best source that saw it. They depend on event time alone,
 * never on the order in which feeds are read or rows are written.
 */
export { condense, nameOfTrip, type SettledTrip, settleTrips } from './merging/same-trip.ts';
export type { Candidate, Sighting } from './merging/sighting.ts';
export { observe, timetablesNeeded } from './observing/observe.ts';
export { newObserverState, type ObserverState } from './observing/state.ts';
export { delayOfVisit, type ObservedTrip, presentVisit, type StopVisit, type Visit, visitsOf } from './visit.ts';
