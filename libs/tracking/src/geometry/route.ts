import { at, getOrCreate, range } from '@linepulse/base';
import { type LatLon, metresBetween, metresFrom } from '@linepulse/geo';
import type { Pattern, Plan } from '@linepulse/timetable';
import { type Foot, Polyline, stretchAt } from './polyline.ts';
import { stopsOnShape } from './stops-on-shape.ts';

/** A fix further off than this is wild, or on a detour. */
const OFF_ROUTE_METRES = 100;
/** A road strays from the straight line between two stops by up to this share of its length. */
const STRAY_SHARE = 0.5;
/** How far from a trip's first or last stop its bays and layover places may lie. */
export const TERMINUS_METRES = 250;
/** Within this distance of a first or last stop a vehicle is at it. */
export const BAY_METRES = 40;

/** The way that a trip takes: its shape, or else straight lines between its stops. */
export class Route {
  readonly lastCall: number;
  /** How far along the first and last stops lie. */
  readonly start: number;
  readonly end: number;
  /** Up to here a vehicle may still be waiting to begin. */
  readonly originEnd: number;
  readonly firstStop: LatLon;
  readonly lastStop: LatLon;
  readonly isLoop: boolean;
  readonly hasShape: boolean;
  readonly #line: Polyline;
  readonly #stopMetres: number[];
  readonly #reach: number;

  constructor(stops: LatLon[], shape: ArrayLike<number> = []) {
    this.lastCall = stops.length - 1;
    this.firstStop = at(stops, 0);
    this.lastStop = at(stops, this.lastCall);
    this.isLoop = metresBetween(this.firstStop, this.lastStop) <= TERMINUS_METRES;
    const toPoint = (place: LatLon) => metresFrom(this.firstStop, place);
    const drawn = new Polyline(
      range(shape.length / 2).map((n) => toPoint({ lon: at(shape, 2 * n), lat: at(shape, 2 * n + 1) })),
    );
    const onShape = stopsOnShape(drawn, stops.map(toPoint));
    this.hasShape = onShape !== null;
    this.#line = onShape ? drawn : new Polyline(stops.map(toPoint));
    this.#stopMetres = (onShape ?? this.#line.distances).map(Math.round);
    this.start = this.metresOf(0);
    this.end = this.metresOf(this.lastCall);
    this.originEnd = this.start + Math.min(TERMINUS_METRES, 0.8 * (this.metresOf(1) - this.start));
    const longest = range(this.lastCall).reduce((most, n) => Math.max(most, this.#lengthOf(n)), 0);
    this.#reach = OFF_ROUTE_METRES + (onShape ? 0 : STRAY_SHARE * longest);
  }

  metresOf(call: number): number {
    return this.#stopMetres[call] ?? this.end;
  }

  /** The call that begins the stretch where a place lies. */
  callBehind(metres: number): number {
    return stretchAt(this.#stopMetres, metres);
  }

  /** Where on the route a place may be. Without a shape, `offMetres` is less what the road may stray there. */
  feetOf(place: LatLon): Foot[] {
    const feet = this.#line.feetOf(metresFrom(this.firstStop, place), this.#reach);
    if (this.hasShape) return feet;
    for (const foot of feet) {
      const call = this.callBehind(foot.metres);
      const done = Math.max(0, foot.metres - this.metresOf(call));
      const length = this.#lengthOf(call);
      // The leeway closes in on each stop, or a vehicle far to its side would seem to be at it.
      const leeway = Math.max(0, Math.min(STRAY_SHARE * length, 2 * done, 2 * (length - done)));
      foot.offMetres *= OFF_ROUTE_METRES / (OFF_ROUTE_METRES + 2 * leeway);
    }
    return feet.filter(({ offMetres }) => offMetres <= OFF_ROUTE_METRES);
  }

  #lengthOf(call: number): number {
    return this.metresOf(call + 1) - this.metresOf(call);
  }
}

function buildRoute({ timetable, planned: { pattern, shapeId } }: Plan): Route | null {
  const stops = pattern.stops.flatMap(({ lon, lat }) => (lon === null || lat === null ? [] : { lon, lat }));
  if (stops.length < pattern.stops.length) return null;
  const route = new Route(stops, shapeId === null ? undefined : timetable.shape(shapeId));
  return route.end > route.start ? route : null;
}

// A pattern belongs to one timetable, so its routes go when that does.
const routes = new WeakMap<Pattern, Map<string | null, Route | null>>();

/** Null if a stop of the trip has no position. */
export function routeOf(plan: Plan): Route | null {
  const { pattern, shapeId } = plan.planned;
  const ofPattern = getOrCreate(routes, pattern, () => new Map<string | null, Route | null>());
  return getOrCreate(ofPattern, shapeId, () => buildRoute(plan));
}
