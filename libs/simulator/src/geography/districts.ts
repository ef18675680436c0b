import { at, type Random, range } from '@linepulse/base';
import type { FeatureCollection, Polygon } from 'geojson';
import { between, leastBy } from '../chance.ts';
import { CENTRE, ISLANDS, type Land, RIVER_X, ripples, SHORE_Y } from './land.ts';
import { districtNamer } from './names.ts';
import { clip, distance, edgesOf, type Point, subdivide, toLonLat } from './plane.ts';

export interface District {
  name: string;
  /** On the plan. The district is the land on that bank that is nearer to this point than to any other's. */
  heart: Point;
  /** Convex, on the plan. */
  ring: Point[];
  /** From 0 for free-flowing streets to 1 for the worst. */
  congestion: number;
}

export type DistrictMap = FeatureCollection<Polygon, { id: string; name: string }>;

const DISTRICTS_IN_SMALLEST_CITY = 46;
const BORDER_STEP_BLOCKS = 0.25;

const bankOf = ([x]: Point): number => (x < RIVER_X ? 0 : 1);

/** Evenly scattered, but closer together near the centre. */
function scatterHearts(random: Random, land: Land): Point[] {
  const hearts = [CENTRE];
  const room = (point: Point) =>
    Math.min(...hearts.map((heart) => distance(heart, point))) / (24 * land.spread + distance(point, CENTRE));
  while (hearts.length < DISTRICTS_IN_SMALLEST_CITY * land.spread) {
    const candidates = range(14).map((): Point => {
      const [x, y] = land.randomCrossing(random);
      return [x + between(random, -0.1, 0.1), y + between(random, -0.1, 0.1)];
    });
    hearts.push(leastBy(candidates, (point) => -room(point)));
  }
  return hearts;
}

function cellOf(heart: Point, hearts: Point[], land: Land): Point[] {
  return hearts
    .filter((other) => other !== heart && bankOf(other) === bankOf(heart))
    .reduce(
      (ring, other) => clip(ring, (point) => distance(point, other) ** 2 - distance(point, heart) ** 2),
      at(land.banks, bankOf(heart)),
    );
}

export function createDistricts(random: Random, land: Land): District[] {
  const nextName = districtNamer(random);
  const hearts = scatterHearts(random, land);
  const mainland = hearts.map((heart) => ({
    name: heart === CENTRE ? 'Old Town' : nextName(),
    heart,
    ring: cellOf(heart, hearts, land),
    congestion: Math.max(Math.exp(-((distance(heart, CENTRE) / 7) ** 2)), 0.9 * random() ** 3),
  }));
  const islands = ISLANDS.map(({ centre: [x, y], radius }) => ({
    name: `${nextName()} Island`,
    heart: [x, y] as const,
    ring: range(12).map((step): Point => {
      const angle = (step * Math.PI) / 6;
      return [x + 1.5 * radius * Math.cos(angle), y + 0.7 * radius * Math.sin(angle)];
    }),
    congestion: 0,
  }));
  return [...mainland, ...islands];
}

export const districtAt = (districts: District[], point: Point): District =>
  leastBy(districts, ({ heart }) => distance(heart, point) + (bankOf(heart) === bankOf(point) ? 0 : 1_000));

const ramp = (value: number, from: number, to: number): number =>
  Math.min(1, Math.max(0, (value - from) / (to - from)));

/** Makes borders wander and coasts jut out. It depends on the point alone, so neighbours still meet. */
function roughening(random: Random, land: Land): (point: Point) => Point {
  const [east, north] = [ripples(random, 3), ripples(random, 3)];
  const [headlands, coves] = [ripples(random, 9), ripples(random, 2.5)];
  return (point) => {
    const [x, y] = point;
    const offRiver = ramp(Math.abs(x - RIVER_X), 0.3, 2.5);
    const coast: Point = [x, Math.max(y, 0)];
    const jut = Math.max(0, 0.7 + 0.7 * headlands(coast) + 0.3 * coves(coast));
    const seaward = y < SHORE_Y - 0.01 ? 0 : jut * ramp(y, 0.5, SHORE_Y) * offRiver;
    const outward = (0.06 * jut * ramp(land.remoteness(point), 0.85, 1)) / land.spread;
    return [
      x + (x - RIVER_X) * outward + 0.22 * offRiver * east(point),
      y + y * outward - seaward + 0.22 * north(point),
    ];
  };
}

export function drawDistricts(random: Random, land: Land, districts: District[]): DistrictMap {
  const roughen = roughening(random, land);
  const features = districts.map(({ name, ring }, index): DistrictMap['features'][number] => {
    const border = edgesOf(ring)
      .flatMap(([from, to]) => subdivide(from, to, Math.ceil(distance(from, to) / BORDER_STEP_BLOCKS)))
      .map((point) => toLonLat(land.toGround(roughen(point))));
    const id = `district-${index + 1}`;
    const geometry: Polygon = { type: 'Polygon', coordinates: [[...border, at(border, 0)]] };
    return { type: 'Feature', id, properties: { id, name }, geometry };
  });
  return { type: 'FeatureCollection', features };
}
