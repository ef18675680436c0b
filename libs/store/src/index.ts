/** The connection to PostgreSQL, its migrations, and the timetables that it holds. */

export { Database, type DatabaseUpgrade, type Query, type Transactions } from './database.ts';
export { openBucket } from './files/bucket.ts';
export { type FileStore, LOCAL_FILES } from './files/file-store.ts';
export { tableBytes } from './sizes.ts';
export { isStorable, storableText } from './text.ts';
export {
  addRelease,
  deleteReleasesBefore,
  loadReleases,
  loadReleasesOfHistory,
  loadTimetable,
  noteImportedDays,
  storeTimetable,
} from './timetables.ts';
