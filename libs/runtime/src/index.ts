/** What every role stands on: its connections, the way actors are run, and reads that span Redis and PostgreSQL. */
export { runActors } from './actors.ts';
export { archiveIn, type RawBody } from './archive.ts';
export { areasOf } from './areas.ts';
export { csvOf } from './csv.ts';
export { History, type HistorySource } from './history/history.ts';
export type { Period, PeriodText } from './history/period.ts';
export { type PunctualityRow, punctualityRows } from './history/punctuality.ts';
export { readerOf } from './history/reader.ts';
export { headwayRows, runningTimeRows } from './history/regularity.ts';
export { summariseSome } from './history/summaries.ts';
export { timeDistance } from './history/time-distance.ts';
export { isInPeriod, tripPages } from './history/trips.ts';
export { inFeedOrder } from './pending-windows.ts';
export { every, together } from './running.ts';
export { networkOf, openRuntime, type Role, type Running, type Runtime, type RuntimeOptions } from './runtime.ts';
export { timeZoneOf } from './time-zone.ts';
export type { TimetableStatus } from './timetables.ts';
export { storedWindowRows, windowRows } from './window-rows.ts';
