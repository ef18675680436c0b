export interface LatLon {
  lat: number;
  lon: number;
}

const METRES_PER_DEGREE = 111_195;

/** The short way round, which may cross the 180th meridian. */
const wrapped = (degrees: number): number => degrees - 360 * Math.round(degrees / 360);

/** How far east and north of `from` a place lies. The Earth is taken as flat, which is good for 100 km or so. */
export function metresFrom(from: LatLon, to: LatLon): [east: number, north: number] {
  const narrowing = Math.cos(((from.lat + to.lat) * Math.PI) / 360);
  return [wrapped(to.lon - from.lon) * narrowing * METRES_PER_DEGREE, (to.lat - from.lat) * METRES_PER_DEGREE];
}

export function metresBetween(a: LatLon, b: LatLon): number {
  const [east, north] = metresFrom(a, b);
  return Math.sqrt(east * east + north * north);
}

/** The place at a share of the way from one place to another. */
export const along = (from: LatLon, to: LatLon, share: number): LatLon => ({
  lat: from.lat + (to.lat - from.lat) * share,
  lon: wrapped(from.lon + wrapped(to.lon - from.lon) * share),
});
