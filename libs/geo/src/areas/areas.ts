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

export const HEXAGONS: Areas = {
  version: `h3-${RESOLUTION}`,
  listed: null,
  idsAt: ({ lat, lon }) => [latLngToCell(lat, lon, RESOLUTION)],
  outlineOf(id) {
    const ring = cellToBoundary(id, true);
    const [firstLon = 0] = ring[0] ?? [];
    // One that lies across the 180th meridian would otherwise be drawn around the world.
    return [[ring.map(([lon, lat]) => [lon - 360 * Math.round((lon - firstLon) / 360), lat])]];
  },
};
