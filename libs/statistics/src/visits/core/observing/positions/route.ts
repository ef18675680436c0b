import { at, getOrCreate, range } from '@linepulse/base';
import { metresFrom } from '@linepulse/geo';
import type { Pattern, Plan } from '@linepulse/timetable';
import { type Foot, type Point, Polyline, segmentAt } from './polyline.ts';

/** A shape that misses one of its stops by more than this is some other trip's. */
const STOP_OFF_SHAPE_METRES = 300;
/** A position further off than this is a bad fix or a detour. */
const OFF_ROUTE_METRES = 100;
/** A road strays from the straight line between two stops by up to this share of its length. */
const STRAY_SHARE = 0.5;

/** The way that a trip takes: its shape, or else straight lines between its stops. */
export interface Route {
  toPoint(lon: number, lat: number): Point;
  line: Polyline;
  /** How far along each stop lies. */
  stopMetres: number[];
  isOnRoute(foot: Foot): boolean;
}

function buildRoute({ timetable, planned }: Plan): Route | null {
  const places = planned.pattern.stops.flatMap(({ lon, lat }) => (lon === null || lat === null ? [] : { lon, lat }));
  if (places.length < planned.pattern.stops.length) return null;
  const origin = at(places, 0);
  const toPoint = (lon: number, lat: number) => metresFrom(origin, { lat, lon });
  const stops = places.map(({ lon, lat }) => toPoint(lon, lat));

  const shape = planned.shapeId === null ? undefined : timetable.shape(planned.shapeId);
  if (shape && shape.length >= 4) {
    const line = new Polyline(range(shape.length / 2).map((n) => toPoint(at(shape, 2 * n), at(shape, 2 * n + 1))));
    const feet = line.feetInOrder(stops);
    if (feet.every(({ offMetres }) => offMetres <= STOP_OFF_SHAPE_METRES)) {
      const stopMetres = feet.map(({ metres }) => metres);
      return { toPoint, line, stopMetres, isOnRoute: ({ offMetres }) => offMetres <= OFF_ROUTE_METRES };
    }
  }
  const line = new Polyline(stops);
  const stopMetres = line.distances;
  const isOnRoute = ({ metres, offMetres }: Foot) => {
    const segment = segmentAt(stopMetres, metres);
    const [done, left] = [metres - at(stopMetres, segment), at(stopMetres, segment + 1) - metres];
    // The leeway closes in on each stop, or a vehicle far to its side would seem to be at it.
    return offMetres <= OFF_ROUTE_METRES + Math.min(STRAY_SHARE * (done + left), 2 * done, 2 * left);
  };
  return { toPoint, line, stopMetres, isOnRoute };
}

// A pattern belongs to one timetable, so its routes go when that does.
const routes = new WeakMap<Pattern, Map<string | null, Route | null>>();

/** Null if a stop of the trip has no position. */
export function routeOf(plan: Plan): Route | null {
  const { pattern, shapeId } = plan.planned;
  const ofPattern = routes.get(pattern) ?? new Map<string | null, Route | null>();
  routes.set(pattern, ofPattern);
  return getOrCreate(ofPattern, shapeId, () => buildRoute(plan));
}
