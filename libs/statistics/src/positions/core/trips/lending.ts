import { getOrCreate } from '@linepulse/base';
import { LEAST_FRESH_SECONDS, MINUTE, type Publication, shardRecordKey } from '@linepulse/model';
import type { Position } from '../fix.ts';
import { findTripAt, forgetPast, type TripName } from './known-trips.ts';
import type { Beat, Followed, FollowingState } from './state.ts';

// A position takes its trip's delay as the feeds had it at the time of its own snapshot. It is stored at once with
// what is known then, and corrected if a feed that was behind turns out to have said otherwise.

/** A feed that is further behind than this is not waited for. */
const WAIT_SECONDS = 5 * MINUTE;
const KEPT_SECONDS = 2 * WAIT_SECONDS;

const beatsOf = (state: FollowingState, feed: string): Beat[] => state.feedBeats.get(shardRecordKey(null, feed)) ?? [];

export function noteBeat(state: FollowingState, feed: string, { time, freshSeconds }: Publication): void {
  const recent = beatsOf(state, feed).filter((_, index, all) => (all[index + 1]?.[0] ?? time) > time - KEPT_SECONDS);
  state.feedBeats.set(shardRecordKey(null, feed), [...recent, [time, time + (freshSeconds ?? LEAST_FRESH_SECONDS)]]);
}

/** With hundreds of feeds, making them again would cost more than a snapshot does. */
const beatKeys = new WeakMap<string[], string[]>();

/** The time that every feed has come to. */
function reachedByAll({ feedBeats }: FollowingState, feedOrder: string[]): number {
  const keys = getOrCreate(beatKeys, feedOrder, () => feedOrder.map((feed) => shardRecordKey(null, feed)));
  return Math.min(...keys.map((key) => feedBeats.get(key)?.at(-1)?.[0] ?? 0));
}

/** The time at which a feed's word counts for a borrower, or null if it was not working then. */
function timeInLender(state: FollowingState, lender: string, feed: string, time: number): number | null {
  const beats = beatsOf(state, lender);
  const latest = beats.at(-1)?.[0] ?? time;
  const before = beats.findLast(([at]) => at <= time);
  // With clocks so far apart, its last word is the best there is. After an outage, it still has the word of before.
  if (!before && latest - time > KEPT_SECONDS) return latest;
  const [, freshUntil = time] = before ?? [];
  return lender === feed || time <= freshUntil ? time : null;
}

/** What the other feeds have for one feed's positions of one time. It holds until the next publication. */
export class Lenders {
  readonly #times = new Map<string, number | null>();
  readonly #areBehind: boolean;

  constructor(
    private readonly state: FollowingState,
    private readonly feed: string,
    readonly time: number,
    private readonly feedOrder: string[],
  ) {
    this.#areBehind = time > reachedByAll(state, feedOrder);
  }

  readonly #timeIn = (lender: string): number | null =>
    getOrCreate(this.#times, lender, () => timeInLender(this.state, lender, this.feed, this.time));

  /** The trip that a vehicle names, from the feeds that were working at its time. */
  tripOf(partition: string, named: TripName) {
    return findTripAt(this.state.journeyTrips, { partition, named, feedOrder: this.feedOrder }, this.#timeIn);
  }

  /** Keeps a position until every feed has come to its time. */
  awaitAll(partition: string, position: Position, { key, tripId, serviceDate, startTime }: TripName): void {
    if (!this.#areBehind) return;
    const { state, feed, time } = this;
    const recordKey = shardRecordKey(partition, feed, String(time));
    const borrowed = state.borrowed.get(recordKey) ?? { feed, time, partition, positions: [] };
    borrowed.positions.push([position, { key, tripId, serviceDate, startTime }]);
    state.borrowed.set(recordKey, borrowed);
  }
}

/** After a feed's snapshot or end, corrects the positions that have waited for it. */
export function settleBorrowed(
  state: FollowingState,
  feed: string,
  { type, time }: Publication,
  feedOrder: string[],
  followed: Followed,
): void {
  const reached = reachedByAll(state, feedOrder);
  const settledUntil = type === 'end' ? reached : Math.max(reached, time - WAIT_SECONDS);
  for (const [recordKey, borrowed] of state.borrowed) {
    if (borrowed.time > settledUntil && !(type === 'end' && borrowed.feed === feed)) continue;
    const lenders = new Lenders(state, borrowed.feed, borrowed.time, feedOrder);
    for (const [position, named] of borrowed.positions) {
      const { key: tripKey = named.key, delay = null } = lenders.tripOf(borrowed.partition, named) ?? {};
      if (delay !== position.delay || tripKey !== position.tripKey)
        followed.corrected.push({ ...position, tripKey, delay });
    }
    state.borrowed.delete(recordKey);
  }
  if (type === 'snapshot') forgetPast(state.journeyTrips, feed, Math.max(reached, time - KEPT_SECONDS));
}
