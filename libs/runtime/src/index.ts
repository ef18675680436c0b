/** What every role stands on: its connections, the way actors are run, and reads that span Redis and PostgreSQL. */
export { runActors } from './actors.ts';
export { archiveIn, type RawBody } from './archive.ts';
export { areasOf } from './areas.ts';
export { csvOf } from './csv.ts';
export { inFeedOrder } from './pending-windows.ts';
export { every, together } from './running.ts';
export { networkOf, openRuntime, type Role, type Running, type Runtime, type RuntimeOptions } from './runtime.ts';
export { timeZoneOf } from './time-zone.ts';
export type { TimetableStatus } from './timetables.ts';
export { storedWindowRows, windowRows } from './window-rows.ts';
