/**
 * What is still to come: the timetable merged with every feed's predictions, for a stop, for a trip, and as
 * GTFS-Realtime. A trip's later stops are decoded only when somebody asks about them.
 */

export { appliesTo, mayApplyTo } from './alerts.ts';
export { DEPARTURE_STATUSES, type Departure, departuresOf, headwayOf } from './calls.ts';
export { alertEntities } from './feeds/alerts.ts';
export { encodeFeed } from './feeds/message.ts';
export { tripUpdateEntities } from './feeds/trip-updates.ts';
export { vehicleEntities } from './feeds/vehicles.ts';
export { Outlook } from './outlook.ts';
export type { Run, RunCall } from './run.ts';
export { departuresAt } from './stop.ts';
export { WordIndex, wordOfTrip, wordOfUpdate } from './words.ts';
