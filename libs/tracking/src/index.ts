/** Follows a feed's vehicles along their trips, and says when they reached and left each stop. */

export * from './results.ts';
export * from './tracker.ts';
