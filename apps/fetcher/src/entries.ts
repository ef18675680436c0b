/** This path holds both from here and from the bundle. */
export const IMPORT_TIMETABLE_ENTRY = new URL('../../../dist/apps/cli/import-timetable.js', import.meta.url);
