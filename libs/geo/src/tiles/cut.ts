import type { Feature } from 'geojson';
import GeoJSONVT, { type LegacyFeature } from 'geojson-vt';
import { LRUCache } from 'lru-cache';
import { boxOf } from '../areas/polygons.ts';
import { BUFFER, EXTENT, type Layer, type Pause, project, reachOf } from './tile.ts';

export const MAX_ZOOM = 22;
const MAX_INDEXED_CORNERS = 1_000_000;
// An index keeps every tile that it has cut, so it is thrown away now and then.
const TILES_PER_INDEX = 200;

/** A few features that lie near one another, and that are quick to make again. */
export type Part = () => { features: Feature[]; corners: (readonly number[])[] };

/** Cuts lines or polygons into tiles part by part, so that no step is long and memory is bounded. */
export async function cutLayer(parts: Part[], pause: Pause): Promise<Layer> {
  const placed: { part: Part; size: number; topLeft: [number, number]; bottomRight: [number, number] }[] = [];
  for (const part of parts) {
    const { corners } = part();
    const [west, south, east, north] = boxOf(corners);
    const size = corners.length;
    if (size > 0) placed.push({ part, size, topLeft: project(west, north), bottomRight: project(east, south) });
    await pause();
  }
  const indexes = new LRUCache<Part, { index: GeoJSONVT; uses: number }>({ maxSize: MAX_INDEXED_CORNERS });

  return async (tile) => {
    const { left, right, top, bottom } = reachOf(tile);
    const found: LegacyFeature[][] = [];
    for (const { part, size, topLeft, bottomRight } of placed) {
      if (topLeft[0] > right || bottomRight[0] < left || topLeft[1] > bottom || bottomRight[1] < top) continue;
      const held = indexes.get(part) ?? { index: indexOf(part), uses: 0 };
      if (++held.uses < TILES_PER_INDEX) indexes.set(part, held, { size });
      else indexes.delete(part);
      found.push(held.index.getTile(tile.z, tile.x, tile.y)?.features ?? []);
      await pause();
    }
    return found.flat();
  };
}

const indexOf = (part: Part): GeoJSONVT =>
  new GeoJSONVT(
    { type: 'FeatureCollection', features: part().features },
    { maxZoom: MAX_ZOOM, indexMaxZoom: 0, extent: EXTENT, buffer: BUFFER },
  );
