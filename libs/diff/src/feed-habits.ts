import { DAY, type PackedSnapshot, type TripUpdate } from '@linepulse/model';
import type { DifferState } from './state.ts';

/** One or two trips may run just as predicted. This many never do. */
const TRIPS_THAT_MUST_CHANGE = 3;

/** What a feed's snapshots, taken together, show of how far one of its updates can be believed. */
export class FeedHabits {
  /** When the updates that have no timestamp were made, at the latest. */
  readonly #updatedAt: number;
  #running = 0;
  #hasNamedVehicle = false;

  constructor(
    private readonly counters: DifferState['counters'],
    private readonly snapshot: Pick<PackedSnapshot, 'time' | 'tripsDigest'>,
  ) {
    const { time, tripsDigest } = snapshot;
    if (tripsDigest !== undefined && tripsDigest !== counters.get('tripsDigest')) {
      counters.set('tripsDigest', tripsDigest);
      counters.set('tripsChangedAt', time);
      counters.set('mostRunningSince', 0);
    }
    const isFrozen = (counters.get('mostRunningSince') ?? 0) >= TRIPS_THAT_MUST_CHANGE;
    this.#updatedAt = isFrozen ? (counters.get('tripsChangedAt') ?? time) : time;
  }

  /** At night, a feed that does name vehicles may have none to name. */
  get namesVehicles(): boolean {
    return this.snapshot.time - (this.counters.get('vehicleNamedAt') ?? Number.NEGATIVE_INFINITY) <= DAY;
  }

  note({ status, backing }: TripUpdate): void {
    if (status === 'running') this.#running++;
    if (backing !== 'vehicle' || this.#hasNamedVehicle) return;
    this.#hasNamedVehicle = true;
    this.counters.set('vehicleNamedAt', this.snapshot.time);
  }

  /** Any time that an update gives after this is a forecast, however old the snapshot makes it look. */
  knownUntil({ updatedAt }: TripUpdate): number {
    return Math.min(updatedAt ?? this.#updatedAt, this.snapshot.time);
  }

  finish(): void {
    if (this.snapshot.tripsDigest === undefined) return;
    if (this.#running > (this.counters.get('mostRunningSince') ?? 0))
      this.counters.set('mostRunningSince', this.#running);
  }
}
