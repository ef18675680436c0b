/** Follows a feed's vehicles along their trips, and says when they reached and left each stop. */

export { routeOf } from './geometry/route.ts';
export * from './results.ts';
export { newTrackerState } from './state.ts';
export * from './tracker.ts';
