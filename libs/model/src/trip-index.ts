import { getOrCreate } from '@linepulse/base';
import type { Trip, TripInstance, Vehicle } from './entities.ts';

/** The name under which a vehicle is joined to trips. */
export const tripNameOf = ({ tripId, key }: TripInstance): string => tripId ?? key;

/** The live trips of a network, for finding the one that a vehicle is on. */
export class TripIndex {
  /** By trip id (else key), then by feed rank and key. */
  readonly #trips = new Map<string, Map<string, { trip: Trip; rank: number }>>();

  /** @param rank the feed's place in the config; of two feeds that give a trip a delay, the first wins */
  set(trip: Trip, rank = 0): void {
    getOrCreate(this.#trips, tripNameOf(trip), () => new Map()).set(`${rank} ${trip.key}`, { trip, rank });
  }

  delete(trip: Trip, rank = 0): void {
    const name = tripNameOf(trip);
    const instances = this.#trips.get(name);
    instances?.delete(`${rank} ${trip.key}`);
    if (instances?.size === 0) this.#trips.delete(name);
  }

  /** Where two feeds name a trip by different fields, the trip id joins them if one instance is live. */
  tripOf({ trip: named }: Vehicle): Trip | undefined {
    if (!named) return undefined;
    const sameId = [...(this.#trips.get(tripNameOf(named))?.values() ?? [])]
      .sort((a, b) => a.rank - b.rank)
      .map(({ trip }) => trip);
    return tripAmong(sameId, named);
  }
}

/**
 * The trip that a vehicle names.
 *
 * @param sameId the live trips with its trip id, those of the first feed first
 */
export function tripAmong<Known extends Name & Pick<Trip, 'key' | 'delay'>>(sameId: Known[], named: TripInstance) {
  const sameKey = sameId.filter((trip) => trip.key === named.key);
  const candidates = sameKey.length > 0 ? sameKey : sameId.filter((trip) => !contradicts(trip, named));
  if (candidates.some((trip) => trip.key !== candidates[0]?.key)) return undefined;
  return candidates.find((trip) => trip.delay !== null) ?? candidates[0];
}

type Name = Pick<Trip, 'serviceDate' | 'startTime'>;

const contradicts = (a: Name, b: Name): boolean =>
  (['serviceDate', 'startTime'] as const).some((field) => a[field] && b[field] && a[field] !== b[field]);
