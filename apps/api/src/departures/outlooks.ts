import { getOrCreate, messageOf } from '@linepulse/base';
import type { NetworkConfig } from '@linepulse/config';
import { Outlook, WordIndex, wordOfTrip } from '@linepulse/departures';
import { isFromPosition, toSeconds } from '@linepulse/model';
import type { Runtime } from '@linepulse/pipeline';
import type { Mirror } from '../live/mirror.ts';
import type { Mirrors } from '../live/mirrors.ts';
import type { LiveState } from '../live/state.ts';
import { BodyIndexer } from './bodies.ts';

const LOOK_EVERY_MS = 500;
const IDLE_LOOKS = 120;

/** A network at one moment. */
export interface View {
  outlook: Outlook;
  state: LiveState;
  /** The time of the newest snapshot. */
  time: number;
  /** The feeds that are fresh enough to be believed. */
  working: ReadonlySet<string>;
  /** Differs when anything but the time of asking does. */
  version: string;
}

/** What is kept of one network while people ask about it. */
class Sources {
  /** Looks since the last question. */
  idleLooks = 0;
  readonly #indexers: BodyIndexer[];
  #published: { version: string; state: LiveState; words: WordIndex } | undefined;

  constructor(
    private readonly runtime: Runtime,
    public mirror: Mirror,
  ) {
    const { id: network, feeds } = mirror.network;
    this.#indexers = feeds.map(({ id: feed }) => new BodyIndexer(runtime, { network, feed }));
  }

  bodies() {
    return Promise.all(this.#indexers.map((indexer) => indexer.current(this.mirror.state.names.around)));
  }

  async view(): Promise<View> {
    const bodies = await this.bodies();
    const { state, network, position } = this.mirror;
    const feeds = network.feeds.map(({ id }) => id);
    const times = feeds.map((feed, place) => bodies[place]?.time ?? state.timeOf(feed));
    const time = Math.max(state.latestTime, ...times);
    const now = network.origin === 'replay' ? time : toSeconds(this.runtime.clock());
    const working = new Set(feeds.filter((feed, place) => now <= (times[place] ?? 0) + state.freshSecondsOf(feed)));
    const withBody = feeds.filter((_, place) => bodies[place]);
    const published = `${position.entry} ${position.namesVersion} ${withBody}`;
    const indexes = [
      ...bodies.flatMap((body) => body?.words ?? []),
      this.#publishedWords(published, new Set(withBody)),
    ];
    const outlook = new Outlook(state.names.around, now, indexes, feeds, (feed) => working.has(feed));
    return { outlook, state, time, working, version: `${published} ${times} ${[...working]}` };
  }

  /** The trips that are in no body: HFP's, and those from positions. */
  #publishedWords(version: string, withBody: Set<string>): WordIndex {
    const { state } = this.mirror;
    if (this.#published?.version === version && this.#published.state === state) return this.#published.words;
    const words = new WordIndex(state.names.around);
    for (const { feed, source, publishedAt } of state.held('trip')) {
      if (source.entity === 'trip' && (isFromPosition(source.value) || !withBody.has(feed)))
        words.add(wordOfTrip(feed, source.value, publishedAt, state.names.around));
    }
    words.anticipate();
    this.#published = { version, state, words };
    return words;
  }
}

/**
 * A network costs nothing until somebody asks about it. For a minute after each question, new bodies are indexed as
 * they come, so that the next question seldom waits for that.
 */
export class Outlooks {
  readonly #kept = new Map<string, { sources: Sources; timer: NodeJS.Timeout }>();

  constructor(
    private readonly runtime: Runtime,
    private readonly mirrors: Mirrors,
  ) {}

  async current(network: NetworkConfig): Promise<View> {
    const mirror = await this.mirrors.current(network);
    const { sources } = getOrCreate(this.#kept, network.id, () => this.#start(mirror));
    sources.mirror = mirror;
    sources.idleLooks = 0;
    return sources.view();
  }

  stop(): void {
    for (const { timer } of this.#kept.values()) clearInterval(timer);
    this.#kept.clear();
  }

  #start(mirror: Mirror) {
    const { id } = mirror.network;
    const sources = new Sources(this.runtime, mirror);
    const timer = setInterval(() => {
      if (++sources.idleLooks > IDLE_LOOKS) {
        clearInterval(timer);
        this.#kept.delete(id);
      } else sources.bodies().catch((error) => this.runtime.log.debug(`No bodies for ${id}: ${messageOf(error)}`));
    }, LOOK_EVERY_MS);
    return { sources, timer };
  }
}
