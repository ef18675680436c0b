/** Metres east and north of some origin. */
export type Point = readonly [x: number, y: number];

/** A point of a line that is nearer to some place than the line just before and after it. */
export interface Foot {
  metres: number;
  offMetres: number;
  /** The way that the line runs there, as a unit vector. */
  east: number;
  north: number;
  isOnLeft: boolean;
}

/** Segments are boxed in runs of this many, so that a search passes over most of a line. */
const BOXED = 12;
/** Feet nearer to each other than this are one pass of the line, unless it has turned round between them. */
const SAME_PASS_METRES = 40;

interface Segment {
  x: number;
  y: number;
  east: number;
  north: number;
  start: number;
  length: number;
}

function boxOf(segments: Segment[]) {
  const xs = segments.flatMap(({ x, east, length }) => [x, x + east * length]);
  const ys = segments.flatMap(({ y, north, length }) => [y, y + north * length]);
  return { segments, left: Math.min(...xs), right: Math.max(...xs), low: Math.min(...ys), high: Math.max(...ys) };
}

function addFoot(feet: Foot[], foot: Foot): void {
  const last = feet[feet.length - 1];
  const isSamePass =
    last && foot.metres - last.metres < SAME_PASS_METRES && foot.east * last.east + foot.north * last.north > -0.5;
  if (!isSamePass) feet.push(foot);
  else if (foot.offMetres < last.offMetres) feet[feet.length - 1] = foot;
}

export class Polyline {
  /** How far along each point lies. */
  readonly distances: number[] = [];
  readonly #boxes: ReturnType<typeof boxOf>[] = [];
  readonly #length: number;

  constructor(points: Point[]) {
    const segments: Segment[] = [];
    let start = 0;
    for (const [index, [toX, toY]] of points.entries()) {
      const [x, y] = points[index - 1] ?? [toX, toY];
      const length = Math.hypot(toX - x, toY - y);
      if (length > 0) segments.push({ x, y, east: (toX - x) / length, north: (toY - y) / length, start, length });
      start += length;
      this.distances.push(start);
    }
    this.#length = start;
    for (let n = 0; n < segments.length; n += BOXED) this.#boxes.push(boxOf(segments.slice(n, n + BOXED)));
  }

  /** One foot for each time that the line passes within reach of a place, in order. */
  feetOf([x, y]: Point, reach: number): Foot[] {
    const feet: Foot[] = [];
    let isNearing = true;
    for (const box of this.#boxes) {
      if (x < box.left - reach || x > box.right + reach || y < box.low - reach || y > box.high + reach) continue;
      for (const segment of box.segments) {
        const { east, north, start, length } = segment;
        const ahead = (x - segment.x) * east + (y - segment.y) * north;
        const isLeast = ahead >= length ? start + length === this.#length : ahead > 0 || isNearing;
        isNearing = ahead >= length;
        if (!isLeast) continue;
        const along = Math.max(0, Math.min(length, ahead));
        const left = (y - segment.y) * east - (x - segment.x) * north;
        const offMetres = Math.sqrt(left * left + (ahead - along) ** 2);
        if (offMetres <= reach) addFoot(feet, { metres: start + along, offMetres, east, north, isOnLeft: left > 0 });
      }
    }
    return feet;
  }
}

/** The index of the stretch between two rising marks that holds a value; the nearest, if none does. */
export function stretchAt(marks: readonly number[], value: number): number {
  let low = 0;
  let high = marks.length - 2;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((marks[middle] ?? value) <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}
