import { at, range } from '@linepulse/base';
import { shuffled } from '../chance.ts';
import type { Land } from '../geography/land.ts';
import { distance, type Point } from '../geography/plane.ts';
import { chanceOf, type Mess } from '../mess.ts';

/** In blocks, from a crossing back to it: up a dead end and down again, or round a block and across its own way. */
// biome-ignore format: a table
const WINDINGS: Record<'spur' | 'selfCrossing', Point[]> = {
  spur: [[0, 1], [0, 2], [0, 1]],
  selfCrossing: [[1, 1], [0, 2], [-1, 1]],
};

const turned = ([x, y]: Point, quarters: number): Point => (quarters === 0 ? [x, y] : turned([-y, x], quarters - 1));

/** The crossings of a line, with its spur or its loop at some place that has room for it. */
export function withWinding(crossings: Point[], mess: Mess, seed: number, land: Land): Point[] {
  const kind = mess.find((one) => one === 'spur' || one === 'selfCrossing');
  if (!kind) return crossings;
  const isFree = (point: Point) => land.hasStreets(point) && crossings.every((other) => distance(other, point) > 0);
  for (const index of shuffled(chanceOf(seed, kind), range(crossings.length).slice(2, -2))) {
    const [x, y] = at(crossings, index);
    const winding = range(4)
      .map((quarters) =>
        WINDINGS[kind].map((step) => turned(step, quarters)).map(([dx, dy]): Point => [x + dx, y + dy]),
      )
      .find((points) => points.every(isFree));
    if (winding) return [...crossings.slice(0, index + 1), ...winding, ...crossings.slice(index)];
  }
  return crossings;
}
