/**
 * Reads GTFS-Realtime: `openFeed` checks a body cheaply, `judgeSnapshot` gives it its time and place in order, and
 * `packSnapshot` applies the rules of docs/concepts/delays.md. A bad body throws `InputError`; a bad entity never does, and
 * every trip, vehicle and alert of a body ends up either in the snapshot's lists or among its rejects.
 */

export { clockFindings, type FeedClock, judgeSnapshot, NEW_FEED_CLOCK } from './clock.ts';
export { type Feed, kindsIn, openFeed } from './feed.ts';
export { blamingTimetable, type TripCounts } from './findings/trips.ts';
export { GTFS_REALTIME } from './format.ts';
export { FEED_LIMITS } from './limits.ts';
export { type ListedTrip, listTrips } from './listed-trips.ts';
export { packSnapshot, readAccepted, readSnapshot, type SnapshotReading } from './snapshot.ts';
export type { ExpectedCall } from './trips/progress.ts';
