import { at, getOrCreate, groupBy, joined, range } from '@linepulse/base';
import type { Content } from './content.ts';
import { listAt } from './packed.ts';

/** Which trips call where. It goes by patterns, of which there are far fewer than trips. */
export class StopIndex {
  readonly #tripsOfPatterns: Map<number, number[]>;
  /** A station has the patterns of all its stops. */
  readonly #patternsOfPlaces = new Map<string, number[]>();

  constructor(private readonly content: Content) {
    const { patterns, patternOfTrip } = content.stopTimes;
    this.#tripsOfPatterns = groupBy(range(content.trips.ids.length), (trip) => at(patternOfTrip, trip));
    for (const pattern of this.#tripsOfPatterns.keys()) {
      const packed = listAt(patterns, pattern);
      for (let place = 0; place < packed.length; place += 3) {
        const { id, station } = at(content.stops, at(packed, place));
        for (const name of [id, station]) {
          const known = getOrCreate(this.#patternsOfPlaces, name, () => []);
          if (known.at(-1) !== pattern) known.push(pattern);
        }
      }
    }
  }

  /** The numbers of the trips that call at a stop or a station, on any day. */
  tripsAt(place: string): number[] {
    return joined((this.#patternsOfPlaces.get(place) ?? []).map((pattern) => this.#tripsOfPatterns.get(pattern) ?? []));
  }

  linesAt(place: string): string[] {
    const { lines, trips } = this.content;
    const numbers = new Set(this.tripsAt(place).map((trip) => at(trips.lines, trip)));
    return [...numbers].map((line) => at(lines, line).id).sort();
  }
}
