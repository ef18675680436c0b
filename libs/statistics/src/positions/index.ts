/**
 * Where vehicles have been: stored positions, trails and area speeds. Results depend on the positions and their times
 * alone, not on how they are batched or sharded, and a vehicle that falls silent is forgotten.
 */
export {
  type AreaMinute,
  type AreaSums,
  type AreasState,
  addSums,
  figuresOf,
  newAreasState,
  sumLegs,
  takeAreaMinutes,
} from './core/area-speeds.ts';
export { type PackedPositions, positionCountOf } from './core/positions/packing.ts';
export type { Position } from './core/positions/position.ts';
export { PositionRuns } from './core/positions/runs.ts';
export { joinTracks, type TrailPoint } from './core/trails/join.ts';
export { POINT_BYTES, timeOfPoint, unpackPoints } from './core/trails/packing.ts';
export type { TrailUpdate } from './core/trails/updates.ts';
export { follow, triplessJourney } from './core/trips/follow.ts';
export { type Followed, newFollowed, newJourneysState } from './core/trips/state.ts';
export { addGeometryViews } from './store/geometry-views.ts';
export { dropExpiredPositions, dropOldestPositions } from './store/partitions.ts';
export { type PositionFilter, readPositions, storedPositionRange } from './store/read.ts';
export { storePositions } from './store/write.ts';
