export interface LatLon {
  lat: number;
  lon: number;
}

const METRES_PER_DEGREE = 111_195;

/** The short way round, which may cross the 180th meridian. */
const wrapped = (degrees: number): number => degrees - 360 * Math.round(degrees / 360);

// The Earth is taken as flat, which is good for 100 km or so. cheap-ruler does the same about as fast, but on an
// ellipsoid: every speed and distance would differ from those given so far, by up to 0.6 %.
const metresEast = (from: LatLon, to: LatLon): number =>
  wrapped(to.lon - from.lon) * Math.cos(((from.lat + to.lat) * Math.PI) / 360) * METRES_PER_DEGREE;
const metresNorth = (from: LatLon, to: LatLon): number => (to.lat - from.lat) * METRES_PER_DEGREE;

/** How far east and north of `from` a place lies. */
export const metresFrom = (from: LatLon, to: LatLon): [east: number, north: number] => [
  metresEast(from, to),
  metresNorth(from, to),
];

export function metresBetween(a: LatLon, b: LatLon): number {
  const east = metresEast(a, b);
  const north = metresNorth(a, b);
  return Math.sqrt(east * east + north * north);
}

/** The place at a share of the way from one place to another. */
export const along = (from: LatLon, to: LatLon, share: number): LatLon => ({
  lat: from.lat + (to.lat - from.lat) * share,
  lon: wrapped(from.lon + wrapped(to.lon - from.lon) * share),
});
