import { at } from '@linepulse/base';

/** Metres east and north of some origin. */
export type Point = readonly [x: number, y: number];

/** The point of a line that is nearest to another: how far along it lies, and how far off the other is. */
export interface Foot {
  metres: number;
  offMetres: number;
}

export class Polyline {
  /** How far along each point lies. */
  readonly distances: number[] = [];

  constructor(private readonly points: Point[]) {
    let metres = 0;
    for (const [index, [x, y]] of points.entries()) {
      const [lastX, lastY] = points[index - 1] ?? [x, y];
      metres += Math.hypot(x - lastX, y - lastY);
      this.distances.push(metres);
    }
  }

  /** The foot with the least cost on the stretch between two distances. */
  bestFoot(point: Point, fromMetres: number, toMetres: number, cost: (foot: Foot) => number): Foot | null {
    let [best, leastCost]: [Foot | null, number] = [null, Number.POSITIVE_INFINITY];
    for (let segment = segmentAt(this.distances, fromMetres); segment < this.points.length - 1; segment++) {
      if (at(this.distances, segment) > toMetres) break;
      const foot = this.#footOn(segment, point);
      const footCost = foot.metres <= toMetres ? cost(foot) : Number.POSITIVE_INFINITY;
      if (footCost < leastCost) [best, leastCost] = [foot, footCost];
    }
    return best;
  }

  /** Feet in the order of the points, with the least distance off in all. The nearest of each would go wrong on a loop. */
  feetInOrder(points: Point[]): Foot[] {
    const totals = new Float64Array(this.points.length - 1);
    const cameFrom = points.map((point) => {
      const choices = new Int32Array(totals.length);
      let [best, leastTotal] = [0, Number.POSITIVE_INFINITY];
      for (const [segment, total] of totals.entries()) {
        if (total < leastTotal) [best, leastTotal] = [segment, total];
        choices[segment] = best;
        totals[segment] = leastTotal + this.#footOn(segment, point).offMetres;
      }
      return choices;
    });
    const feet: Foot[] = [];
    let segment = totals.lastIndexOf(totals.reduce((a, b) => Math.min(a, b)));
    for (let index = points.length - 1; index >= 0; index--) {
      const foot = this.#footOn(segment, at(points, index));
      feet.unshift({ ...foot, metres: Math.min(foot.metres, feet[0]?.metres ?? foot.metres) });
      segment = at(at(cameFrom, index), segment);
    }
    return feet;
  }

  #footOn(segment: number, point: Point): Foot {
    const from = at(this.points, segment);
    const to = at(this.points, segment + 1);
    const start = at(this.distances, segment);
    const length = at(this.distances, segment + 1) - start;
    const dx = to[0] - from[0];
    const dy = to[1] - from[1];
    const x = point[0] - from[0];
    const y = point[1] - from[1];
    const share = length === 0 ? 0 : Math.min(1, Math.max(0, (x * dx + y * dy) / length ** 2));
    return { metres: start + share * length, offMetres: Math.sqrt((x - share * dx) ** 2 + (y - share * dy) ** 2) };
  }
}

/** The index of the stretch between two rising marks that holds a value; the nearest, if none does. */
export function segmentAt(marks: readonly number[], value: number): number {
  let [low, high] = [0, marks.length - 2];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (at(marks, middle) <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}
