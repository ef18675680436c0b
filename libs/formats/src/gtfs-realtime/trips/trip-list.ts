import { at, hashText } from '@linepulse/base';
import { newPackedList } from '@linepulse/codecs';
import { type Reject, SNAPSHOT, type TripUpdate } from '@linepulse/model';
import { TripTally } from '../findings/trips.ts';
import type { TripReading } from './read-trip.ts';

export const repeatOf = (entity: Reject['entity'], id: string): Reject => ({
  entity,
  outcome: 'skipped',
  reason: `repeated-${entity}`,
  id,
  detail: 'It is listed again.',
});

export function countBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) {
    const key = keyOf(item);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}

/** Keeps one item for each key: the newest, and the first on a tie. */
export function keepNewest<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
  timeOf: (item: Item) => number | null,
): { kept: Item[]; droppedKeys: string[] } {
  const newest = new Map<string, Item>();
  const droppedKeys: string[] = [];
  for (const item of items) {
    const key = keyOf(item);
    const rival = newest.get(key);
    if (rival === undefined || (timeOf(item) ?? 0) > (timeOf(rival) ?? 0)) newest.set(key, item);
    if (rival !== undefined) droppedKeys.push(key);
  }
  return { kept: [...newest.values()], droppedKeys };
}

const ADDED_TWIN = { reason: 'added-twin', detail: 'It is also listed as DUPLICATED.' };

/** Packs and counts a body's trips as they are read. Those that turn out to be repeats are taken out at the end. */
export class TripList {
  readonly trips = newPackedList(SNAPSHOT.trips);
  readonly tally = new TripTally();
  readonly rejects: Reject[] = [];
  /** For each place in `trips`. A hash stands for the key, so that thousands of keys need not be kept. */
  readonly #entities: number[] = [];
  readonly #hashes: number[] = [];
  readonly #twinKeys = new Set<string>();
  /** They wait to be reported, since the trip whose twin one is may come later. */
  readonly #extras: Pick<TripUpdate, 'key' | 'tripId'>[] = [];

  /** @param readAgain gives the reading of an entity that was added before */
  constructor(
    private readonly readAgain: (entity: number) => TripReading | null,
    private readonly onTrip: (tripId: string | null) => void,
  ) {}

  add(reading: TripReading, entity: number): void {
    const { trip, twinKey } = reading;
    if (twinKey !== null) this.#twinKeys.add(twinKey);
    this.trips.add(trip);
    this.#entities.push(entity);
    this.#hashes.push(hashText(trip.key) | 0);
    this.tally.count(reading, 1);
    if (trip.added) this.#extras.push({ key: trip.key, tripId: trip.tripId });
    else this.onTrip(trip.tripId);
  }

  close(): this {
    for (const { key, tripId } of this.#extras) if (!this.#twinKeys.has(key)) this.onTrip(tripId);
    const suspects = this.#suspects();
    const isTwin = ({ trip }: TripReading) => trip.added && this.#twinKeys.has(trip.key);
    const { kept, droppedKeys } = keepNewest(
      suspects.filter(({ reading }) => !isTwin(reading)),
      ({ reading }) => reading.trip.key,
      ({ reading }) => reading.time,
    );
    const stays = new Set(kept);
    for (const suspect of suspects) {
      const { reading, place } = suspect;
      if (!stays.has(suspect)) this.trips.remove(place);
      if (isTwin(reading))
        this.rejects.push({ entity: 'trip', outcome: 'skipped', id: reading.trip.key, ...ADDED_TWIN });
      this.tally.count(reading, -1);
    }
    // Counted anew, so that a finding's example is one that stays.
    for (const { reading } of kept) this.tally.count(reading, 1);
    for (const key of droppedKeys) this.rejects.push(repeatOf('trip', key));
    return this;
  }

  /** The trips whose hash is also that of another, or of a twin's key. */
  #suspects(): { reading: TripReading; place: number }[] {
    const shared = new Set([...this.#twinKeys].map((key) => hashText(key) | 0));
    new Int32Array(this.#hashes).sort().forEach((hash, index, sorted) => {
      if (hash === sorted[index - 1]) shared.add(hash);
    });
    if (shared.size === 0) return [];
    return this.#hashes.flatMap((hash, place) => {
      const reading = shared.has(hash) && this.readAgain(at(this.#entities, place));
      return reading ? { reading, place } : [];
    });
  }
}
