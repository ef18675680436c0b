/**
 * Where vehicles have been: stored positions, trails and area speeds. Results depend on the positions and their times
 * alone, not on how they are batched or sharded, and a vehicle that falls silent is forgotten.
 */

export { AreaMinutes, LONGEST_AREA_SPAN_SECONDS } from './area-minutes.ts';
export { areasOf } from './areas.ts';
export { type AreaSums, addSums, figuresOf, newAreasState } from './core/area-speeds.ts';
export { FIX, FIX_NAMES, POSITION, type Position } from './core/fix.ts';
export { type PackedPositions, packPositions } from './core/packing.ts';
export { follow, triplessKey } from './core/trips/follow.ts';
export { newFollowed, newFollowingState } from './core/trips/state.ts';
export { POSITIONS, positionWriter } from './statistic.ts';
export { addGeometryViews } from './store/geometry-views.ts';
export { firstMinuteFrom, type PositionFilter, readPositions, storedPositionRange } from './store/read.ts';
export { storePositions } from './store/write.ts';
export { appendToTrail, readTrail } from './trails.ts';
