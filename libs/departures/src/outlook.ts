import { groupBy } from '@linepulse/base';
import { bestWord, byFeedOrder, contradicts, partsOfKey, type TripInstance, tripNameOf } from '@linepulse/model';
import type { Timetables } from '@linepulse/timetable';
import { type Run, scheduledRunNamed } from './run.ts';
import type { Word, WordIndex } from './words.ts';

/** An added trip shares an id with a planned one only by chance. */
const mayBeSame = (a: TripInstance, b: TripInstance): boolean =>
  !contradicts(a, b) && Boolean(a.added) === Boolean(b.added);

/** All that a network's timetables and working feeds say at one moment, with one word for each trip. */
export class Outlook {
  readonly #compareFeeds: ReturnType<typeof byFeedOrder>;
  /** Made for those who go through every trip, and would otherwise ask each of hundreds of feeds about each. */
  #byName: Map<string, Word[]> | undefined;

  /** @param isWorking whether a feed is fresh enough to be believed */
  constructor(
    readonly timetables: Timetables,
    readonly now: number,
    private readonly indexes: readonly WordIndex[],
    feedOrder: readonly string[],
    private readonly isWorking: (feed: string) => boolean,
  ) {
    this.#compareFeeds = byFeedOrder(feedOrder);
  }

  /** Every working feed's word on a trip, that of the first feed first. */
  wordsOn(trip: TripInstance): Word[] {
    return this.#named(tripNameOf(trip)).filter((word) => mayBeSame(word.trip, trip));
  }

  /** The runs that feeds tell of and that may call at a station. */
  runsAt(station: string): Run[] {
    return this.#counting(this.indexes.flatMap((index) => index.at(station))).map((word) => word.run());
  }

  /** The word that counts for each trip, those that delete one included. */
  words(): Word[] {
    const all = this.indexes.flatMap((index) => index.all());
    this.#byName = groupBy(all, ({ trip }) => tripNameOf(trip));
    return all.filter((word) => this.#prevails(word));
  }

  /** As a feed tells of it, else as the timetable does. Null if neither has it, or it is deleted. */
  runNamed(key: string): Run | null {
    const word = this.#named(partsOfKey(key)[0] || key).find(({ trip }) => trip.key === key);
    const scheduled = word ? null : scheduledRunNamed(key, this.timetables);
    const trip = word?.trip ?? scheduled?.trip;
    const isTemplate = scheduled?.plan?.dayStart === null;
    const words = (trip ? this.wordsOn(trip) : []).filter(
      (other) => other.trip.key === key || (word ? other.feed !== word.feed : !isTemplate),
    );
    return words.length === 0 ? scheduled : (this.#counting(words)[0]?.run() ?? null);
  }

  #named(name: string): Word[] {
    const words = this.#byName?.get(name) ?? this.indexes.flatMap((index) => index.named(name));
    return words.filter(({ feed }) => this.isWorking(feed)).sort((a, b) => this.#compareFeeds(a.feed, b.feed));
  }

  #counting(words: Word[]): Word[] {
    return words.filter((word) => word.trip.status !== 'deleted' && this.#prevails(word));
  }

  #prevails(word: Word): boolean {
    const { feed, trip } = word;
    // Two keys of one feed are two trips, unless one stands in for the other.
    const rivals = this.wordsOn(trip).filter(
      (other) => other.feed !== feed || other.trip.key === trip.key || other.trip.isReplacement !== trip.isReplacement,
    );
    const replacements = rivals.filter((other) => other.trip.isReplacement);
    return bestWord((replacements.length > 0 ? replacements : rivals).map((other) => other.trip)) === trip;
  }
}
