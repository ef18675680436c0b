import { at } from '@linepulse/base';
import type { Land } from '../geography/land.ts';
import { distance, type Point } from '../geography/plane.ts';
import type { Mode } from './modes.ts';
import { along, curveThrough, measure, POINTS_PER_LINK, type Shape, streetThrough } from './shape.ts';
import type { Platform, Stations } from './stations.ts';

export interface PatternStop {
  platform: Platform;
  /** Rises in tens, so that a reader that takes it for an index is caught out. */
  sequence: number;
  metres: number;
  /** Planned seconds after the first departure. */
  arrival: number;
  departure: number;
  isTimepoint: boolean;
}

/** One direction of a line. */
export interface Pattern {
  direction: number;
  headsign: string;
  shape: Shape;
  stops: PatternStop[];
  durationSeconds: number;
}

// Platforms lie just past their crossing. The last lies just before, where the trip back begins.
const SETBACK_METRES = 30;
const STOPS_PER_TIMEPOINT = 3;

/** The shape from the first platform to the last, and how far along it each platform is. */
function layOut(crossings: Point[], mode: Mode, land: Land): { shape: Shape; stopMetres: number[] } {
  const isLoop = distance(at(crossings, 0), at(crossings, crossings.length - 1)) === 0;
  const anchors = isLoop ? [...crossings, at(crossings, 1)] : crossings;
  const drawn = measure((mode.followsStreets ? streetThrough(anchors) : curveThrough(anchors)).map(land.toGround));
  const pointsPerLink = mode.followsStreets ? POINTS_PER_LINK.street : POINTS_PER_LINK.curve;
  const places = crossings.map((_, index) => {
    const setback = index === anchors.length - 1 ? -SETBACK_METRES : SETBACK_METRES;
    return at(drawn.metres, index * pointsPerLink) + setback;
  });
  const [start, end] = [at(places, 0), at(places, places.length - 1)];
  const inner = drawn.points.filter(
    (_, index) => at(drawn.metres, index) > start + 1 && at(drawn.metres, index) < end - 1,
  );
  const shape = measure([along(drawn, start).point, ...inner, along(drawn, end).point]);
  const length = at(shape.metres, shape.metres.length - 1);
  return { shape, stopMetres: places.map((place) => (place === end ? length : place - start)) };
}

export function buildPattern(
  crossings: Point[],
  direction: number,
  mode: Mode,
  { land, stations }: { land: Land; stations: Stations },
  hasTimepoints: boolean,
): Pattern {
  const { shape, stopMetres } = layOut(crossings, mode, land);
  const last = crossings.length - 1;
  let departure = 0;
  const stops = stopMetres.map((metres, index): PatternStop => {
    const platform = stations.platform(at(crossings, index), mode, along(shape, metres).point);
    const speed = mode.speed * (1 - 0.45 * mode.exposure * platform.station.district.congestion);
    const arrival = index === 0 ? 0 : departure + Math.round((metres - at(stopMetres, index - 1)) / speed);
    departure = index === 0 || index === last ? arrival : arrival + mode.dwellSeconds;
    const isTimepoint = hasTimepoints && (!mode.followsStreets || index % STOPS_PER_TIMEPOINT === 0 || index === last);
    return { platform, sequence: 10 * (index + 1), metres, arrival, departure, isTimepoint };
  });
  return { direction, headsign: at(stops, last).platform.station.name, shape, stops, durationSeconds: departure };
}
