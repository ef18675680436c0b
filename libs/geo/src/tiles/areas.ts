import { range } from '@linepulse/base';
import type { Feature, MultiPolygon } from 'geojson';
import type { Area, Areas } from '../areas/areas.ts';
import { cutLayer, type Part } from './cut.ts';
import type { Layer, Pause } from './tile.ts';

const AREAS_PER_PART = 25;

/** @param shown in an order that keeps neighbours together, as far as one is known */
export function areasLayer(areas: Areas, shown: readonly Area[], pause: Pause): Promise<Layer> {
  const featureOf = ({ id, name }: Area): Feature<MultiPolygon> => ({
    type: 'Feature',
    properties: { id, ...(name !== null && { name }) },
    geometry: { type: 'MultiPolygon', coordinates: areas.outlineOf(id) },
  });
  const parts = range(Math.ceil(shown.length / AREAS_PER_PART)).map(
    (part): Part =>
      () => {
        const features = shown.slice(part * AREAS_PER_PART, (part + 1) * AREAS_PER_PART).map(featureOf);
        return { features, corners: features.flatMap(({ geometry }) => geometry.coordinates.flat(2)) };
      },
  );
  return cutLayer(parts, pause);
}
