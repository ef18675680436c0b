import { Commit, Leases } from '@linepulse/engine';
import type { Broker, FeedRef } from '@linepulse/pipeline';

const LAPSE_ROUNDS = 8;

/** The topics of a feed that one replica holds. Each has a lease, and the replicas even their numbers out. */
export class TopicShare {
  readonly #leases: Leases;
  #held: string[] = [];
  #renewedAtMs = Number.POSITIVE_INFINITY;
  #roundsToWait = 0;

  constructor(
    private readonly broker: Broker,
    { network, feed }: FeedRef,
    private readonly topics: readonly string[],
    private readonly roundMs: number,
  ) {
    const key = broker.keys(network).named(`feed:${feed}:topic-leases`);
    this.#leases = new Leases(broker.redis, key, LAPSE_ROUNDS * roundMs);
  }

  /** Takes one round, and gives the topics that this replica holds after it. */
  async renew(): Promise<string[]> {
    const leases = this.#leases;
    let holders = await leases.take(...this.#held);
    const heldBy = (holder?: string) => this.topics.filter((topic) => holders.get(topic) === holder);
    // If Redis was away, all leases have lapsed, and their holders need time to come back for them.
    if (performance.now() - this.#renewedAtMs > (LAPSE_ROUNDS / 2) * this.roundMs) this.#roundsToWait = LAPSE_ROUNDS;
    this.#renewedAtMs = performance.now();

    if (this.#roundsToWait-- <= 0) {
      const [mine, free] = [heldBy(leases.holder), heldBy(undefined)];
      const busiest = [...holders.values()].find((holder) => heldBy(holder).length > mine.length + free.length + 1);
      const spare = busiest && heldBy(busiest).at(-1);
      if (spare) await leases.takeFrom(busiest, spare);
      if (spare || free.length > 0) holders = await leases.take(...free);
    }
    this.#held = heldBy(leases.holder);
    return this.#held;
  }

  /** Lets another replica take over at its next round. */
  async release(): Promise<void> {
    await Promise.all(this.#held.map((topic) => this.#leases.release(new Commit(), topic).run(this.broker.redis)));
  }
}
