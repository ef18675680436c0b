import { at, type Random, range } from '@linepulse/base';
import { between, leastBy, pick } from '../chance.ts';
import { type Land, RIVER_X } from '../geography/land.ts';
import { distance, type Point } from '../geography/plane.ts';

const ATTEMPTS = 12;

const streetKey = (from: Point, to: Point): string => `${from[0] + to[0]},${from[1] + to[1]}`;
const streetsOf = (path: Point[]): string[] => path.slice(1).map((to, index) => streetKey(at(path, index), to));

/** Cuts out any detour that comes back to a crossing. */
function withoutDetours(path: Point[]): Point[] {
  const kept: Point[] = [];
  for (const point of path) {
    const earlier = kept.findIndex((other) => distance(other, point) === 0);
    if (earlier >= 0) kept.length = earlier;
    kept.push(point);
  }
  return kept;
}

/** Finds lines their way from crossing to crossing, spreading them over streets that no line uses yet. */
export class Streets {
  readonly #used = new Set<string>();

  constructor(
    private readonly random: Random,
    private readonly land: Land,
  ) {}

  /** Every crossing on the way. A greater `stiffness` gives fewer and gentler turns. */
  route(via: Point[], stiffness: number): Point[] {
    const path = [at(via, 0)];
    for (const target of via.slice(1)) {
      const walks = range(ATTEMPTS).map(() => this.#walk(at(path, path.length - 1), target));
      const best = leastBy(walks, (walk) => this.#cost([...path.slice(-2, -1), ...walk], stiffness));
      for (const street of streetsOf(best)) this.#used.add(street);
      path.push(...best.slice(1));
    }
    // A loop's last crossing is its first, and no detour.
    return [at(path, 0), ...withoutDetours(path.slice(1))];
  }

  /** A way of exactly `crossings` crossings, from anywhere. */
  wander(crossings: number): Point[] {
    let path = [this.land.randomCrossing(this.random)];
    while (path.length < crossings) {
      const onward = this.#walk(at(path, path.length - 1), this.land.randomCrossing(this.random));
      path = withoutDetours([...path, ...onward.slice(0, crossings)]);
    }
    return path.slice(0, crossings);
  }

  /** Straight runs of a few blocks, each of which brings the target nearer. On an oval, one such run always fits. */
  #walk(from: Point, [targetX, targetY]: Point): Point[] {
    const path = [from];
    let [x, y] = from;
    while (x !== targetX || y !== targetY) {
      const [east, north] = [Math.sign(targetX - x), Math.sign(targetY - y)];
      const [dx, dy] = pick<Point>(this.random, [
        [east, 0],
        [0, north],
        [east, north],
      ]);
      for (let run = between(this.random, 1, 5); run > 0 && (dx !== 0 || dy !== 0); run--) {
        if ((dx !== 0 && x === targetX) || (dy !== 0 && y === targetY)) break;
        if (!this.land.hasStreets([x + dx, y + dy])) break;
        [x, y] = [x + dx, y + dy];
        path.push([x, y]);
      }
    }
    return path;
  }

  #cost(path: Point[], stiffness: number): number {
    const shared = streetsOf(path).filter((street) => this.#used.has(street)).length;
    const slants = path.slice(1).map(([x, y], index) => {
      const [fromX, fromY] = at(path, index);
      if (x === fromX || y === fromY) return 0;
      // Bridges cross the river squarely.
      return (x + fromX) / 2 === RIVER_X ? 5 : 0.35;
    });
    // The sharper a turn, the more the straight line across it saves.
    const turns = path.slice(2).map((point, index) => {
      const [before, corner] = [at(path, index), at(path, index + 1)];
      return stiffness * (1 - distance(before, point) / (distance(before, corner) + distance(corner, point))) ** 1.5;
    });
    return [...slants, ...turns].reduce((sum, cost) => sum + cost, 2 * shared);
  }
}
