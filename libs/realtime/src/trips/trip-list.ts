import { PackedList, TRIP_UPDATE } from '@linepulse/codecs';
import { at, type Reject, type TripUpdate } from '@linepulse/model';
import { TripTally } from '../findings/trips.ts';
import { repeatOf } from '../repeats.ts';
import type { TripReading } from './read-trip.ts';

const ADDED_TWIN = { reason: 'added-twin', detail: 'It is also listed as DUPLICATED.' };

/** Packs and counts a body's trips as they are read, and keeps one for each key: the newest, and the first on a tie. */
export class TripList {
  readonly trips = new PackedList<TripUpdate>(TRIP_UPDATE);
  readonly tally = new TripTally();
  readonly rejects: Reject[] = [];
  /** By key, a place in `trips` and the two lists below. */
  readonly #places = new Map<string, number>();
  readonly #entities: number[] = [];
  readonly #times: number[] = [];
  readonly #twinKeys = new Set<string>();
  /** They wait, since the trip whose twin one is may come later. */
  readonly #extras: [reading: TripReading, entity: number][] = [];

  /** @param readAgain gives the reading of an entity that was added before */
  constructor(private readonly readAgain: (entity: number) => TripReading | null) {}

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
    const rival = this.#places.get(trip.key);
    if (rival !== undefined) {
      this.rejects.push(repeatOf('trip', trip.key));
      if ((time - at(this.#times, rival) || at(this.#entities, rival) - entity) < 0) return;
      this.#remove(rival);
    }
    this.#places.set(trip.key, this.trips.add(trip));
    this.#entities.push(entity);
    this.#times.push(time);
    this.tally.count(reading, 1);
  }

  #remove(place: number): void {
    this.trips.remove(place);
    const reading = this.readAgain(at(this.#entities, place));
    if (reading) this.tally.count(reading, -1);
  }
}
