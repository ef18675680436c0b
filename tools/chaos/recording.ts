import type { FeedRef } from '@linepulse/pipeline';
import { type City, createCity } from '@linepulse/simulator';
import type { FeedServer, Reply, SeenRequest } from '../testing/feed-server.ts';

export const START = Date.parse('2026-01-05T07:00:00+01:00') / 1000;
export const TIMETABLE_YEAR = 2026;
export const STEP_SECONDS = 30;
export const SNAPSHOTS_PER_WINDOW = 4;

/** Their names fall on different nodes of a cluster of three. */
export const CITIES = new Map(
  ['north', 'south'].map((network, index) => [network, createCity({ seed: index + 1, lines: 6, vehicles: 18 })]),
);
export const POLLED_NETWORKS = [...CITIES.keys()];

export const HFP_FEED = { network: 'harbour', feed: 'hfp' };
const hoursToNoon = 12 - new Date().getUTCHours();
/** It runs by the clock, so it lies where it is noon. These zones have their signs the other way round. */
export const HARBOUR = createCity({
  seed: 3,
  lines: 3,
  vehicles: 9,
  timeZone: `Etc/GMT${hoursToNoon > 0 ? '-' : '+'}${Math.abs(hoursToNoon)}`,
});
export const NETWORKS = [...POLLED_NETWORKS, HFP_FEED.network];

/** `all-trips` repeats the trips of `some-trips`, which must count in that one alone. */
const FEEDS: Record<string, (city: City, time: number) => Uint8Array> = {
  'some-trips': (city, time) => city.tripUpdates(time, { maxTrips: 6 }),
  'all-trips': (city, time) => city.tripUpdates(time),
  vehicles: (city, time) => city.vehiclePositions(time),
};

/** A second stands for half a minute here, and a fetcher that is away for some must not put one feed many minutes behind. */
const MAX_LEAD_SNAPSHOTS = 4;

/**
 * One feed's snapshots. It moves on only when a fetcher shows by its `If-None-Match` that it has stored the last, so
 * every run is given the same ones, however slow or disturbed it is.
 */
export class Tape {
  index = 0;
  /** The snapshot at which it waits. */
  last = 0;
  /** The feeds of its city. */
  siblings: Tape[] = [];
  #stored = -1;
  readonly url: string;

  constructor(
    server: FeedServer,
    readonly ref: FeedRef,
    private readonly bodyAt: (index: number) => Uint8Array,
  ) {
    this.url = server.serve(`/${ref.network}/${ref.feed}`, (request) => this.#answer(request));
  }

  get isAtLast(): boolean {
    return this.#stored === this.last;
  }

  jumpTo(index: number): void {
    this.index = index;
    this.last = index;
    this.#stored = -1;
  }

  #answer({ headers }: SeenRequest): Reply {
    if (headers['if-none-match'] === `"${this.index}"`) {
      this.#stored = this.index;
      const isAhead = this.siblings.some(({ index }) => this.index - index >= MAX_LEAD_SNAPSHOTS);
      if (this.index >= this.last || isAhead) return { status: 304 };
      this.index++;
    }
    return { body: this.bodyAt(this.index), headers: { etag: `"${this.index}"` } };
  }
}

export const timeOf = (index: number): number => START + index * STEP_SECONDS;

export const tapesOn = (server: FeedServer): Tape[] =>
  [...CITIES].flatMap(([network, city]) => {
    const tapes = Object.entries(FEEDS).map(
      ([feed, body]) => new Tape(server, { network, feed }, (at) => body(city, timeOf(at))),
    );
    for (const tape of tapes) tape.siblings = tapes;
    return tapes;
  });
