import type { LegacyFeature } from 'geojson-vt';
import vtPbf from 'vt-pbf';

export const EXTENT = 4096;
/** How far a tile's content reaches past its edges, in the units of `EXTENT`. */
export const BUFFER = 64;

export interface TileAddress {
  z: number;
  x: number;
  y: number;
}

/** Awaited between the steps of long work, so that the caller can let other work in. */
export type Pause = () => Promise<void>;

/** Gives the features of any tile. */
export type Layer = (tile: TileAddress) => Promise<LegacyFeature[]>;

/** Web Mercator, from 0 to 1 eastwards and southwards. */
export function project(lon: number, lat: number): [x: number, y: number] {
  const y = 0.5 - Math.atanh(Math.sin((lat * Math.PI) / 180)) / (2 * Math.PI);
  return [lon / 360 + 0.5, Math.min(1, Math.max(0, y))];
}

/** In projected coordinates, buffer included. */
export function reachOf({ z, x, y }: TileAddress) {
  const [size, margin] = [2 ** -z, BUFFER / EXTENT];
  return {
    left: (x - margin) * size,
    right: (x + 1 + margin) * size,
    top: (y - margin) * size,
    bottom: (y + 1 + margin) * size,
  };
}

/** A Mapbox Vector Tile with one layer, or no bytes if it has no features. */
export const encodeTile = (name: string, features: LegacyFeature[]): Uint8Array =>
  features.length > 0 ? vtPbf.fromGeojsonVt({ [name]: { features } }, { version: 2 }) : new Uint8Array();
