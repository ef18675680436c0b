/** Questions about stored visits: punctuality, headways and running times. */

export { History, type HistoryNetwork, type HistorySource } from './history.ts';
export { type Course, type DayTrip, plannedArrival, plannedDeparture } from './measuring/day-trip.ts';
export { DAY_KINDS, dayKindOf, FACETS, type Facet, type Facets, type Selection } from './measuring/groups.ts';
export { type LineDay, lineDayOf } from './measuring/line-day.ts';
export { PUNCTUALITY_STATUSES } from './measuring/punctuality.ts';
export { dayTripsSeen } from './measuring/seen-trips.ts';
export { DEFAULT_STANDARD, STOP_CHOICES, type Standard } from './measuring/tally.ts';
export type { Period } from './period.ts';
export { type PunctualityRow, punctualityRows } from './punctuality.ts';
export { readerOf } from './reader.ts';
export { headwayRows, runningTimeRows } from './regularity.ts';
export { loadSummaries } from './stored-summaries.ts';
export { summariseSome } from './summaries.ts';
export { timeDistance } from './time-distance.ts';
export { isInPeriod, tripPages } from './trips.ts';
