import type { MultiPolygon } from 'geojson';
import { cellToBoundary, latLngToCell } from 'h3-js';
import type { LatLon } from '../geometry.ts';

export interface Area {
  id: string;
  name: string | null;
}

/** The areas that a network's speeds are given for. */
export interface Areas {
  /** Differs when an id or an outline does, so that figures for different areas never mix. */
  version: string;
  /** Null where there are too many to list, and only those with data are shown. */
  listed: readonly Area[] | null;
  /** Areas may overlap, and need not cover everything. */
  idsAt(place: LatLon): string[];
  outlineOf(id: string): MultiPolygon['coordinates'];
}

// About a kilometre across: two or three stops.
const RESOLUTION = 8;

/** About 100 m. Most such squares lie within one hexagon, and vehicles pass the same ones all day. */
const SQUARES_PER_DEGREE = 1024;
const SQUARES_AROUND = 360 * SQUARES_PER_DEGREE;
const MAX_SQUARES = 500_000;
/** Null for a square that reaches into several. */
const hexagonsOfSquares = new Map<number, string[] | null>();

/** Asking H3 takes several times as long as looking a square up. */
function hexagonsAt({ lat, lon }: LatLon): string[] {
  const row = Math.floor(lat * SQUARES_PER_DEGREE);
  const column = Math.floor(lon * SQUARES_PER_DEGREE);
  const square = row * SQUARES_AROUND + column;
  let ids = hexagonsOfSquares.get(square);
  if (ids === undefined) {
    const atCorner = (north: number, east: number) =>
      latLngToCell((row + north) / SQUARES_PER_DEGREE, (column + east) / SQUARES_PER_DEGREE, RESOLUTION);
    const id = atCorner(0, 0);
    ids = atCorner(1, 1) === id && atCorner(0, 1) === id && atCorner(1, 0) === id ? [id] : null;
    if (hexagonsOfSquares.size >= MAX_SQUARES) hexagonsOfSquares.clear();
    hexagonsOfSquares.set(square, ids);
  }
  return ids ?? [latLngToCell(lat, lon, RESOLUTION)];
}

export const HEXAGONS: Areas = {
  version: `h3-${RESOLUTION}`,
  listed: null,
  idsAt: hexagonsAt,
  outlineOf(id) {
    const ring = cellToBoundary(id, true);
    const [firstLon = 0] = ring[0] ?? [];
    // One that lies across the 180th meridian would otherwise be drawn around the world.
    return [[ring.map(([lon, lat]) => [lon - 360 * Math.round((lon - firstLon) / 360), lat])]];
  },
};
