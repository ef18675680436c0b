import { messageOf } from '@linepulse/base';
import { WordIndex, wordOfUpdate } from '@linepulse/departures';
import { listTrips, openFeed } from '@linepulse/formats/gtfs-realtime';
import { type FeedRef, latestBodyTime, type Runtime, readLatestBody } from '@linepulse/pipeline';
import type { Timetables } from '@linepulse/timetable';
import { inTurns } from './in-turns.ts';

/** The trips of a feed's last accepted body. */
export interface IndexedBody {
  time: number;
  words: WordIndex;
}

/** One feed's body in this process's memory, indexed once for each snapshot. */
export class BodyIndexer {
  #latest: { time: number; timetables: Timetables; indexed: Promise<IndexedBody | null> } | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly ref: FeedRef,
  ) {}

  /** Null for a feed that has sent no trip updates. */
  async current(timetables: Timetables): Promise<IndexedBody | null> {
    const time = await latestBodyTime(this.runtime.broker, this.ref);
    if (time === null) this.#latest = undefined;
    else if (this.#latest?.time !== time || this.#latest.timetables !== timetables) {
      const latest = { time, timetables, indexed: this.#index(timetables) };
      this.#latest = latest;
      latest.indexed.catch((error) => {
        this.runtime.log.debug(`The body of ${this.ref.feed} cannot be read: ${messageOf(error)}`);
        if (this.#latest === latest) this.#latest = undefined;
      });
    }
    return this.#latest?.indexed ?? null;
  }

  async #index(timetables: Timetables): Promise<IndexedBody | null> {
    const stored = await readLatestBody(this.runtime.broker, this.ref);
    if (!stored) return null;
    const trips = await inTurns(listTrips(openFeed(stored.body), stored.time, timetables.inUse));
    const words = new WordIndex(timetables);
    for (const listed of trips) words.add(wordOfUpdate(this.ref.feed, listed, timetables));
    return { time: stored.time, words };
  }
}
