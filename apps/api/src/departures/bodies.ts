import { messageOf } from '@linepulse/base';
import { WordIndex, wordOfUpdate } from '@linepulse/departures';
import { listTrips, openFeed } from '@linepulse/formats/gtfs-realtime';
import { type FeedRef, latestBodyTime, type Runtime, readLatestBody } from '@linepulse/pipeline';
import type { Timetables } from '@linepulse/timetable';
import { inTurns } from './in-turns.ts';

/** The trips of a feed's last accepted body. */
export interface IndexedBody {
  time: number;
  tripCount: number;
  words: WordIndex;
}

/** Indexing more than this takes over a tenth of a second. */
const MANY_TRIPS = 5_000;

/** One feed's body in this process's memory, indexed once for each snapshot. */
export class BodyIndexer {
  #latest: { time: number; timetables: Timetables; indexed: Promise<IndexedBody | null> } | undefined;
  #lastIndexed: { timetables: Timetables; body: IndexedBody | null } | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly ref: FeedRef,
  ) {}

  /** Null for a feed that has sent no trip updates. While a large body is indexed, the one before it answers. */
  async current(timetables: Timetables): Promise<IndexedBody | null> {
    const time = await latestBodyTime(this.runtime.broker, this.ref);
    if (time === null) {
      this.#latest = this.#lastIndexed = undefined;
      return null;
    }
    if (this.#latest?.time !== time || this.#latest.timetables !== timetables) {
      const latest = { time, timetables, indexed: this.#index(timetables) };
      this.#latest = latest;
      latest.indexed.then(
        (body) => {
          // If bodies come faster than they are indexed, questions wait for the latest.
          this.#lastIndexed = this.#latest === latest ? { timetables, body } : undefined;
        },
        (error) => {
          this.runtime.log.debug(`The body of ${this.ref.feed} cannot be read: ${messageOf(error)}`);
          if (this.#latest === latest) this.#latest = this.#lastIndexed = undefined;
        },
      );
    }
    const before = this.#lastIndexed?.timetables === timetables ? this.#lastIndexed.body : null;
    return before && before.tripCount > MANY_TRIPS ? before : this.#latest.indexed;
  }

  async #index(timetables: Timetables): Promise<IndexedBody | null> {
    const stored = await readLatestBody(this.runtime.broker, this.ref);
    if (!stored) return null;
    const trips = await inTurns(listTrips(openFeed(stored.body), stored.time, timetables.inUse));
    const words = new WordIndex(timetables);
    for (const listed of trips) words.add(wordOfUpdate(this.ref.feed, listed, timetables));
    return { time: stored.time, tripCount: trips.length, words };
  }
}
