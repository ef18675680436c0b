export type * from './timetable.ts';
