import { getOrCreate } from '@linepulse/base';
import { LEAST_FRESH_SECONDS, type Publication } from './changes.ts';
import type { Trip, TripInstance, Vehicle } from './entities.ts';

/** The name under which a vehicle is joined to trips. */
export const tripNameOf = ({ tripId, key }: Pick<TripInstance, 'tripId' | 'key'>): string => tripId ?? key;

const ranksInOrders = new WeakMap<readonly string[], Map<string, number>>();

/** Compares feed ids. Where two feeds disagree the first wins: those that the config lists, then the rest by name. */
export function byFeedOrder(feedOrder: readonly string[]): (a: string, b: string) => number {
  const ranks = getOrCreate(ranksInOrders, feedOrder, () => new Map(feedOrder.map((feed, rank) => [feed, rank])));
  const rankOf = (feed: string) => ranks.get(feed) ?? feedOrder.length;
  return (a, b) => rankOf(a) - rankOf(b) || Number(a > b) - Number(a < b);
}

export const isFromPosition = ({ fixTime }: Pick<Trip, 'fixTime'>): boolean => fixTime !== undefined;

export const isWithdrawn = ({ status }: Pick<Trip, 'status'>): boolean =>
  status === 'cancelled' || status === 'deleted';

/** The live trips of a network, for finding the one that a vehicle is on, and which word on a trip is shown. */
export class TripIndex {
  /** By trip id (else key), then by feed and key. */
  readonly #trips = new Map<string, Map<string, { trip: Trip; feed: string }>>();
  readonly #clocks = new Map<string, { time: number; freshUntil: number }>();
  readonly #compareFeeds: ReturnType<typeof byFeedOrder>;

  /** @param feedOrder the feeds as the config lists them */
  constructor(feedOrder: readonly string[] = []) {
    this.#compareFeeds = byFeedOrder(feedOrder);
  }

  /** Notes that a feed has spoken, and says whether that changes which feeds lend to which. */
  hear(
    feed: string,
    { time, freshSeconds = LEAST_FRESH_SECONDS }: Pick<Publication, 'time' | 'freshSeconds'>,
  ): boolean {
    const lending = () =>
      [...this.#clocks.keys()].map((other) => other === feed || [this.lends(feed, other), this.lends(other, feed)]);
    const before = lending().flat();
    const isNew = !this.#clocks.has(feed);
    this.#clocks.set(feed, { time, freshUntil: time + freshSeconds });
    return isNew ? lending().flat().includes(false) : lending().flat().join() !== before.join();
  }

  /** Whether one feed is still working at the time that another has come to. */
  lends(lender: string, borrower: string): boolean {
    const [from, to] = [this.#clocks.get(lender), this.#clocks.get(borrower)];
    return !from || !to || to.time <= from.freshUntil;
  }

  /** For how long after its last word a feed still counts as working. */
  freshSecondsOf(feed: string): number {
    const clock = this.#clocks.get(feed);
    return clock ? clock.freshUntil - clock.time : LEAST_FRESH_SECONDS;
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

  /** Every feed's trips with this name, those of the first feed first. */
  named(name: string): { trip: Trip; feed: string }[] {
    return [...(this.#trips.get(name)?.values() ?? [])].sort((a, b) => this.#compareFeeds(a.feed, b.feed));
  }

  /** Where two feeds name a trip by different fields, the trip id joins them if one instance is live. */
  tripOf({ trip: named }: Vehicle, vehicleFeed = ''): Trip | undefined {
    if (!named) return undefined;
    const lent = this.named(tripNameOf(named)).filter(({ feed }) => this.lends(feed, vehicleFeed));
    return tripAmong(
      lent.map(({ trip }) => trip),
      named,
    );
  }

  /** A trip from positions is shown in place of the other words on it, or else not at all. */
  isShown(trip: Trip, feed = ''): boolean {
    const namesakes = this.#trips.get(tripNameOf(trip));
    if (!namesakes || (namesakes.size === 1 && namesakes.has(`${feed} ${trip.key}`))) return true;
    const words = this.named(tripNameOf(trip)).filter((other) => !contradicts(other.trip, trip));
    const placed = words.find((word) => {
      const working = words.filter((other) => this.lends(other.feed, word.feed)).map((other) => other.trip);
      const isWorking = words.every((other) => this.lends(word.feed, other.feed));
      return isWorking && isFromPosition(word.trip) && bestWord(working) === word.trip;
    });
    if (placed) return placed.feed === feed && placed.trip.key === trip.key;
    return !isFromPosition(trip) || words.every((other) => other.feed === feed);
  }
}

type Word = Pick<Trip, 'delay' | 'status' | 'fixTime'>;

/** A feed's delay comes first, then its word that the trip does not run, and only then a delay from positions. */
function rankOf(word: Word): number {
  if (isFromPosition(word)) return word.delay === null ? 4 : 2;
  return word.delay !== null ? 0 : isWithdrawn(word) ? 1 : 3;
}

export const bestWord = <Known extends Word>(words: Known[]): Known | undefined =>
  words.reduce<Known | undefined>((best, word) => (best && rankOf(best) <= rankOf(word) ? best : word), undefined);

/**
 * The trip that a vehicle names.
 *
 * @param sameId the live trips with its trip id, those of the first feed first
 */
export function tripAmong<Known extends Name & Word & Pick<Trip, 'key'>>(
  sameId: Known[],
  named: Name & Pick<Trip, 'key'>,
) {
  const listed = sameId.filter((trip) => !isFromPosition(trip));
  const sameKey = listed.filter((trip) => trip.key === named.key);
  const candidates = sameKey.length > 0 ? sameKey : listed.filter((trip) => !contradicts(trip, named));
  const placed = sameId.filter((trip) => isFromPosition(trip) && trip.key === named.key);
  return bestWord(candidates.some((trip) => trip.key !== candidates[0]?.key) ? placed : [...candidates, ...placed]);
}

type Name = Pick<Trip, 'serviceDate' | 'startTime'>;

export const contradicts = (a: Name, b: Name): boolean =>
  (['serviceDate', 'startTime'] as const).some((field) => a[field] && b[field] && a[field] !== b[field]);
