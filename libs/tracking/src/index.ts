/** Follows a feed's vehicles along their trips, and says when they reached and left each stop. */

export * from './results.ts';
export { newTrackerState, type TrackerState } from './state.ts';
export * from './tracker.ts';
