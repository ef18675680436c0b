/** Distances, areas and vector tiles. */

export { type Area, type Areas, HEXAGONS } from './areas/areas.ts';
export { MAX_AREAS_BYTES, parseAreas } from './areas/geojson.ts';
export { along, type LatLon, metresBetween, metresFrom } from './geometry.ts';
export { areasLayer } from './tiles/areas.ts';
export { MAX_ZOOM } from './tiles/cut.ts';
export { routesLayer } from './tiles/routes.ts';
export { stopsLayer } from './tiles/stops.ts';
export { encodeTile, type Layer, type Pause, type TileAddress } from './tiles/tile.ts';
