import { PackedList, TRIP_UPDATE } from '@linepulse/codecs';
import { at, getOrCreate, hashText, type Reject, type TripUpdate } from '@linepulse/model';
import { TripTally } from '../findings/trips.ts';
import { repeatOf } from '../repeats.ts';
import type { TripReading } from './read-trip.ts';

const ADDED_TWIN = { reason: 'added-twin', detail: 'It is also listed as DUPLICATED.' };

/** Packs and counts a body's trips as they are read, and keeps one for each key: the newest, and the first on a tie. */
export class TripList {
  readonly trips = new PackedList<TripUpdate>(TRIP_UPDATE);
  readonly tally = new TripTally();
  readonly rejects: Reject[] = [];
  /** By `#nameOf` its key, a trip's place in `trips` and the two lists below. */
  readonly #places = new Map<number | string, number>();
  readonly #entities: number[] = [];
  readonly #times: number[] = [];
  readonly #keysReadAgain = new Map<number, string | undefined>();
  readonly #twinKeys = new Set<string>();
  /** They wait, since the trip whose twin one is may come later. */
  readonly #extras: [reading: TripReading, entity: number][] = [];

  /** @param readAgain gives the reading of an entity that was added before */
  constructor(
    private readonly readAgain: (entity: number) => TripReading | null,
    private readonly onTrip: (tripId: string | null) => void,
  ) {}

  add(reading: TripReading, entity: number): void {
    if (reading.twinKey !== null) this.#twinKeys.add(reading.twinKey);
    if (reading.trip.added) this.#extras.push([reading, entity]);
    else this.#keepIfNewest(reading, entity);
  }

  close(): this {
    for (const [reading, entity] of this.#extras) {
      const { key } = reading.trip;
      if (this.#twinKeys.has(key)) this.rejects.push({ entity: 'trip', outcome: 'skipped', id: key, ...ADDED_TWIN });
      else this.#keepIfNewest(reading, entity);
    }
    return this;
  }

  #keepIfNewest(reading: TripReading, entity: number): void {
    const { trip } = reading;
    const time = reading.time ?? 0;
    const name = this.#nameOf(trip.key);
    const rival = this.#places.get(name);
    if (rival !== undefined) {
      this.rejects.push(repeatOf('trip', trip.key));
      const rivalTime = at(this.#times, rival);
      if (time < rivalTime || (time === rivalTime && entity > at(this.#entities, rival))) return;
      this.#remove(rival);
    }
    this.#places.set(name, this.trips.add(trip));
    this.#entities.push(entity);
    this.#times.push(time);
    this.tally.count(reading, 1);
    this.onTrip(trip.tripId);
  }

  /** Its hash, so that thousands of keys need not be kept; but the key itself where another has taken that. */
  #nameOf(key: string): number | string {
    const hash = hashText(key) | 0;
    const place = this.#places.get(hash);
    if (place === undefined) return hash;
    const readKey = () => this.readAgain(at(this.#entities, place))?.trip.key;
    return getOrCreate(this.#keysReadAgain, place, readKey) === key ? hash : key;
  }

  #remove(place: number): void {
    this.trips.remove(place);
    const reading = this.readAgain(at(this.#entities, place));
    if (reading) this.tally.count(reading, -1);
  }
}
