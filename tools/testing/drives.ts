import type { Snapshot, Vehicle } from '@linepulse/model';
import { aSnapshot, aTrip, aVehicle, EIGHT_O_CLOCK } from './entities.ts';

// On the equator, a metre is the same number of degrees in both directions.
const DEGREES_PER_METRE = 1 / 111_195;
const ORIGIN_LON = 10;

/** A place some metres east and north of a fixed one. */
export const placeAt = (east: number, north = 0) => ({
  lon: ORIGIN_LON + east * DEGREES_PER_METRE,
  lat: north * DEGREES_PER_METRE,
});

/** The reverse of `placeAt`, to the metre. */
export const metresOf = ({ lat, lon }: { lat: number; lon: number }): [east: number, north: number] => [
  Math.round((lon - ORIGIN_LON) / DEGREES_PER_METRE) + 0,
  Math.round(lat / DEGREES_PER_METRE) + 0,
];

/** Seconds after eight o'clock, and metres. */
export type Report = [seconds: number, east: number, north?: number];

/** A vehicle's reports, on the trip `t1` unless told otherwise. */
export const drive = (key: string, reports: Report[], overrides: Partial<Vehicle> = {}): Vehicle[] =>
  reports.map(([seconds, east, north]) =>
    aVehicle(key, { ...placeAt(east, north), time: EIGHT_O_CLOCK + seconds, trip: aTrip('t1'), ...overrides }),
  );

/** Eastwards at one speed, in m/s. */
export const steadily = ({ speed = 10, every = 30, seconds = 600, start = 0, east = 0 } = {}): Report[] =>
  Array.from({ length: seconds / every + 1 }, (_, step) => [start + step * every, east + step * every * speed]);

/** One snapshot for each time at which a vehicle reports. */
export function snapshotsOf(...drives: Vehicle[][]): Snapshot[] {
  const reports = drives.flat();
  return [...new Set(reports.map(({ time }) => time ?? 0))]
    .sort((a, b) => a - b)
    .map((time) => aSnapshot(time, { vehicles: reports.filter((vehicle) => vehicle.time === time) }));
}

export const rectangle = (west: number, east: number, south = -1_000, north = 1_000): number[][] =>
  [placeAt(west, south), placeAt(east, south), placeAt(east, north), placeAt(west, north), placeAt(west, south)].map(
    ({ lon, lat }) => [lon, lat],
  );

/** GeoJSON for strips that lie side by side, each given by its western and eastern edge. */
export const strips = (edges: Record<string, [west: number, east: number]>): string =>
  JSON.stringify({
    type: 'FeatureCollection',
    features: Object.entries(edges).map(([id, [west, east]]) => ({
      type: 'Feature',
      properties: { id, name: `The ${id}` },
      geometry: { type: 'Polygon', coordinates: [rectangle(west, east)] },
    })),
  });
