/** The connection to PostgreSQL, its migrations, and the timetables that it holds. */
export { Database, type Query } from './database.ts';
export { longList } from './long-list.ts';
export { tableBytes } from './sizes.ts';
export { addRelease, deleteReleasesBefore, loadReleases, loadTimetable, storeTimetable } from './timetables.ts';
