/**
 * An invented city with a timetable, realtime feeds and the truth behind them. Every output depends only on the
 * options and the time asked for, never on what was asked before, and all the outputs agree with one another.
 */
export { type City, createCity } from './city.ts';
export type { HfpMessage } from './feeds/hfp.ts';
export type { MessKind } from './mess.ts';
export type { TrueVisit } from './operations/truth.ts';
export { type CityOptions, sizedForTrips } from './options.ts';
