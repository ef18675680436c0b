/**
 * GTFS timetables. An import streams its tables, counts bad rows as findings, and otherwise throws an
 * `InputError` that names the file and the cause. A timetable never changes, and its id follows its content.
 */
export { importTimetable } from './import.ts';
export { TIMETABLE_LIMITS } from './limits.ts';
export { deserializeTimetable, serializeTimetable } from './serialize.ts';
export type * from './timetable.ts';
