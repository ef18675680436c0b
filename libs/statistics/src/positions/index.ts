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
export { FIX, FIX_NAMES, POSITION, type Position } from './core/fix.ts';
export { type PackedPositions, packPositions, positionCountOf } from './core/packing.ts';
export { joinTrails, type TrailPoint } from './core/trails/join.ts';
export { POINT_BYTES, type TrailUpdate, timeOfPoint, unpackPoints } from './core/trails/updates.ts';
export { follow, triplessKey } from './core/trips/follow.ts';
export { type Followed, newFollowed, newFollowingState } from './core/trips/state.ts';
export { addGeometryViews } from './store/geometry-views.ts';
export { dropExpiredPositions, dropOldestPositions } from './store/partitions.ts';
export { type PositionFilter, readPositions, storedPositionRange } from './store/read.ts';
export { storePositions } from './store/write.ts';
