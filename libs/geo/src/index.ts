/** Distances between places. */
export { along, type LatLon, metresBetween, metresFrom } from './geometry.ts';
