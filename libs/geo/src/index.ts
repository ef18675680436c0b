/**
 * Where vehicles have been: trails, area speeds and vector tiles. Results depend on the positions and their times
 * alone, not on how they are batched or sharded, and a vehicle that falls silent is forgotten.
 */
export { type Area, type Areas, HEXAGONS } from './areas/areas.ts';
export { MAX_AREAS_BYTES, parseAreas } from './areas/geojson.ts';
export {
  type AreaMinute,
  type AreaSums,
  type AreasState,
  addSums,
  figuresOf,
  newAreasState,
  sumLegs,
  takeAreaMinutes,
} from './areas/speeds.ts';
export { metresBetween, metresFrom } from './geometry.ts';
export { follow, triplessJourney } from './journeys/follow.ts';
export { type Followed, type JourneysState, newFollowed, newJourneysState } from './journeys/state.ts';
export { FIX_BYTES, type PackedPositions, positionCountOf, unpackMinute } from './positions/packing.ts';
export type { Position } from './positions/position.ts';
export { PositionRuns } from './positions/runs.ts';
export { areasLayer } from './tiles/areas.ts';
export { MAX_ZOOM } from './tiles/cut.ts';
export { routesLayer } from './tiles/routes.ts';
export { stopsLayer } from './tiles/stops.ts';
export { encodeTile, type Layer, type Pause, type TileAddress } from './tiles/tile.ts';
export { joinTracks, type TrailPoint } from './trails/join.ts';
export { POINT_BYTES, timeOfPoint, unpackPoints } from './trails/packing.ts';
export type { TrailUpdate } from './trails/updates.ts';
