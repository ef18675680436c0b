import { Commit } from '@linepulse/engine';
import type { Broker, FeedRef } from '@linepulse/pipeline';

/** A replica whose count has stood still for this many rounds is gone. */
const LAPSE_ROUNDS = 8;
const FORGET_AFTER_MS = 3_600_000;
const BEAT = 'beat:';
const HOLDER = 'holder:';

/**
 * Shares a feed's topics out among replicas. Each counts up in a hash at every round, and judges the others by its
 * own rounds: no clocks need agree, and no lease lapses while Redis itself is away.
 */
export class Leases {
  readonly #key: string;
  /** For each other replica, the last count seen and for how many rounds. */
  #others = new Map<string, { beat: string; rounds: number }>();

  constructor(
    private readonly broker: Broker,
    { network, feed }: FeedRef,
    private readonly replica: string,
    private readonly topics: readonly string[],
  ) {
    this.#key = broker.keys(network).named(`feed:${feed}:leases`);
  }

  /** Takes one round, and gives the topics that this replica holds after it. */
  async renew(): Promise<string[]> {
    const { redis } = this.broker;
    const fields = await redis.hgetall(this.#key);
    const holderOf = (topic: string) => fields[HOLDER + topic] ?? null;
    const heldBy = (replica: string) => this.topics.filter((topic) => holderOf(topic) === replica);
    const { alive, lapsed } = this.#watchOthers(fields);
    const mine = heldBy(this.replica);

    const free = this.topics.filter((topic) => !mine.includes(topic) && !alive.includes(holderOf(topic) ?? ''));
    const busiest = alive.map(heldBy).find((held) => held.length > mine.length + free.length + 1);
    const wanted = [...free, ...(busiest?.slice(-1) ?? [])];

    const commit = new Commit().add('HINCRBY', this.#key, BEAT + this.replica, 1);
    for (const [replica, beat] of lapsed)
      commit.expect(this.#key, BEAT + replica, beat).add('HDEL', this.#key, BEAT + replica);
    for (const topic of wanted) {
      commit.expect(this.#key, HOLDER + topic, holderOf(topic)).add('HSET', this.#key, HOLDER + topic, this.replica);
    }
    return (await commit.add('PEXPIRE', this.#key, FORGET_AFTER_MS).run(redis)) ? [...mine, ...wanted] : mine;
  }

  /** Lets another replica take over at its next round. */
  async release(): Promise<void> {
    await this.broker.redis.hdel(this.#key, BEAT + this.replica);
  }

  #watchOthers(fields: Record<string, string>): { alive: string[]; lapsed: [replica: string, beat: string][] } {
    const others = Object.entries(fields)
      .filter(([field]) => field.startsWith(BEAT) && field !== BEAT + this.replica)
      .map(([field, beat]) => {
        const replica = field.slice(BEAT.length);
        const before = this.#others.get(replica);
        return [replica, { beat, rounds: before?.beat === beat ? before.rounds + 1 : 0 }] as const;
      });
    this.#others = new Map(others);
    return {
      alive: others.flatMap(([replica, { rounds }]) => (rounds < LAPSE_ROUNDS ? [replica] : [])),
      lapsed: others.flatMap(([replica, { beat, rounds }]) => (rounds < LAPSE_ROUNDS ? [] : [[replica, beat]])),
    };
  }
}
