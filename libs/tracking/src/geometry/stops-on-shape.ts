import type { Point, Polyline } from './polyline.ts';

/** A shape that misses one of its stops by more than this is some other trip's. */
const STOP_OFF_SHAPE_METRES = 300;
/** Where a road is driven both ways, a stop belongs to the pass that has it on the same side as most others. */
const WRONG_SIDE_METRES = 5;

interface Choice {
  metres: number;
  cost: number;
  before: Choice | null;
}

const cheapest = (choices: Choice[]): Choice | undefined => choices.sort((a, b) => a.cost - b.cost)[0];

/**
 * How far along a shape each stop lies: in order, and with the least distance off in all. The nearest point for each
 * would go wrong on a loop or a spur. Null if the shape does not fit the stops.
 */
export function stopsOnShape(line: Polyline, stops: Point[]): number[] | null {
  const feetOfStops = stops.map((stop) => line.feetOf(stop, STOP_OFF_SHAPE_METRES));
  const nearest = feetOfStops.flatMap((feet) => feet.toSorted((a, b) => a.offMetres - b.offMetres).slice(0, 1));
  const keepsLeft = 2 * nearest.filter(({ isOnLeft }) => isOnLeft).length > nearest.length;
  let choices: Choice[] = [{ metres: Number.NEGATIVE_INFINITY, cost: 0, before: null }];
  for (const feet of feetOfStops) {
    const earlier = choices;
    choices = feet.flatMap(({ metres, offMetres, isOnLeft }) => {
      const own = offMetres + (isOnLeft === keepsLeft ? 0 : Math.min(WRONG_SIDE_METRES, offMetres));
      const ways = earlier
        .filter((before) => before.metres - metres <= STOP_OFF_SHAPE_METRES)
        .map((before) => {
          // Two calls are seldom made at one spot.
          const crowding = Math.max(0, before.metres + WRONG_SIDE_METRES - metres);
          return { metres: Math.max(metres, before.metres), cost: before.cost + own + crowding, before };
        });
      return cheapest(ways) ?? [];
    });
  }
  const stopMetres: number[] = [];
  for (let choice = cheapest(choices); choice?.before; choice = choice.before) stopMetres.unshift(choice.metres);
  return stopMetres.length > 0 ? stopMetres : null;
}
