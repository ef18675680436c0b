/** What happened at each stop: the words of the change stream on it, and the rule that settles them into one visit. */

export {
  Coverage,
  type FeedCoverage,
  hashOfLine,
  type LineStretch,
  newWatchState,
  type Stretch,
  unmatchedIn,
  type Watch,
  watch,
} from './coverage.ts';
export { settleCalls } from './merging/same-call.ts';
export { condense, nameOfTrip, type SettledTrip, settleTrips } from './merging/same-trip.ts';
export {
  bestCandidates,
  bestFirst,
  type Candidate,
  isSameSlot,
  type Span,
  type TripRecord,
  timeOf,
} from './merging/trip-record.ts';
export { observe, observeOnce } from './observing/observe.ts';
export { newObserverState } from './observing/state.ts';
export {
  BRIEF_STOP_SECONDS,
  delayOfVisit,
  type ObservedTrip,
  presentVisit,
  type StopVisit,
  type Visit,
  visitsOf,
} from './visit.ts';
