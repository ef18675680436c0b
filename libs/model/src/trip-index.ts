import { getOrCreate } from '@linepulse/base';
import type { Trip, TripInstance, Vehicle } from './entities.ts';

/** The name under which a vehicle is joined to trips. */
export const tripNameOf = ({ tripId, key }: TripInstance): string => tripId ?? key;

/** Compares feed ids. Where two feeds disagree the first wins: those that the config lists, then the rest by name. */
export function byFeedOrder(feedOrder: readonly string[]): (a: string, b: string) => number {
  const rankOf = (feed: string) => (feedOrder.includes(feed) ? feedOrder.indexOf(feed) : feedOrder.length);
  return (a, b) => rankOf(a) - rankOf(b) || Number(a > b) - Number(a < b);
}

/** The live trips of a network, for finding the one that a vehicle is on. */
export class TripIndex {
  /** By trip id (else key), then by feed and key. */
  readonly #trips = new Map<string, Map<string, { trip: Trip; feed: string }>>();
  readonly #compareFeeds: ReturnType<typeof byFeedOrder>;

  /** @param feedOrder the feeds as the config lists them */
  constructor(feedOrder: readonly string[] = []) {
    this.#compareFeeds = byFeedOrder(feedOrder);
  }

  set(trip: Trip, feed = ''): void {
    getOrCreate(this.#trips, tripNameOf(trip), () => new Map()).set(`${feed} ${trip.key}`, { trip, feed });
  }

  delete(trip: Trip, feed = ''): void {
    const name = tripNameOf(trip);
    const instances = this.#trips.get(name);
    instances?.delete(`${feed} ${trip.key}`);
    if (instances?.size === 0) this.#trips.delete(name);
  }

  /** Where two feeds name a trip by different fields, the trip id joins them if one instance is live. */
  tripOf({ trip: named }: Vehicle): Trip | undefined {
    if (!named) return undefined;
    const sameId = [...(this.#trips.get(tripNameOf(named))?.values() ?? [])]
      .sort((a, b) => this.#compareFeeds(a.feed, b.feed))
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
