import { createHash } from 'node:crypto';
import { at } from '@linepulse/base';
import Flatbush from 'flatbush';
import type { LatLon } from '../geometry.ts';
import type { Area, Areas } from './areas.ts';

/** Longitude first. */
export type Corner = [lon: number, lat: number];
/** The outer ring, then the holes. */
export type Polygon = Corner[][];
export interface Outlined extends Area {
  polygons: Polygon[];
}

type Edge = [from: Corner, to: Corner];
const EDGES_PER_BAND = 16;

export function boxOf(
  corners: Iterable<readonly number[]>,
): [west: number, south: number, east: number, north: number] {
  let [west, south, east, north] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [lon = 0, lat = 0] of corners) {
    west = Math.min(west, lon);
    south = Math.min(south, lat);
    east = Math.max(east, lon);
    north = Math.max(north, lat);
  }
  return [west, south, east, north];
}

/** A test for being inside, which looks only at the edges near a latitude: a coastline can have thousands. */
function insideTestOf(polygon: Polygon): (place: LatLon) => boolean {
  const edges = polygon.flatMap((ring) => ring.map((to, index): Edge => [ring.at(index - 1) ?? to, to]));
  const [, south, , north] = boxOf(polygon.flat());
  const bandCount = Math.ceil(Math.min(edges.length / EDGES_PER_BAND, Math.sqrt(edges.length), 100));
  const bandOf = (lat: number) => Math.floor(((lat - south) / (north - south || 1)) * bandCount);
  const bands = Array.from({ length: bandCount + 1 }, (): Edge[] => []);
  for (const edge of edges) {
    const [a, b] = [bandOf(edge[0][1]), bandOf(edge[1][1])];
    for (let band = Math.min(a, b); band <= Math.max(a, b); band++) at(bands, band).push(edge);
  }
  return ({ lat, lon }) => {
    let isInside = false;
    for (const [[x1, y1], [x2, y2]] of bands[bandOf(lat)] ?? []) {
      if (y1 > lat !== y2 > lat && lon < x1 + ((lat - y1) / (y2 - y1)) * (x2 - x1)) isInside = !isInside;
    }
    return isInside;
  };
}

/** @param areas at least one, each with an id of its own */
export function polygonAreas(areas: readonly Outlined[]): Areas {
  const byId = new Map(areas.map((area) => [area.id, area]));
  const parts = areas.flatMap(({ id, polygons }) => polygons.map((rings) => ({ id, rings, has: insideTestOf(rings) })));
  const index = new Flatbush(parts.length);
  for (const { rings } of parts) index.add(...boxOf(rings.flat()));
  index.finish();
  const outlines = JSON.stringify(areas.map(({ id, polygons }) => [id, polygons]));
  return {
    version: createHash('sha256').update(outlines).digest('hex').slice(0, 16),
    listed: areas.map(({ id, name }) => ({ id, name })),
    idsAt(place) {
      const near = index.search(place.lon, place.lat, place.lon, place.lat).map((part) => at(parts, part));
      return [...new Set(near.filter(({ has }) => has(place)).map(({ id }) => id))];
    },
    outlineOf: (id) => byId.get(id)?.polygons ?? [],
  };
}
