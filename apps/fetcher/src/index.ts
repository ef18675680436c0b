/**
 * Everything that asks a publisher for data over HTTP. A request has one deadline and a size limit, gives a complete
 * body or an `InputError`, and shows its keys to the configured origin alone.
 */
export { fetchBody, fetchToFile } from './http/fetch.ts';
export type { Body, HttpRequest, HttpResult, Validators } from './http/types.ts';
export { startTimetables } from './timetables/index.ts';
export { openTimetable } from './timetables/open.ts';
