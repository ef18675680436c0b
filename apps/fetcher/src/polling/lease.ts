import { randomUUID } from 'node:crypto';
import { Commit } from '@linepulse/engine';
import type { FeedRef, Runtime } from '@linepulse/pipeline';
import type { PollState } from './poll-state.ts';

const LEASE_MS = 10_000;
const RENEW_EVERY_MS = 2_500;

// Fields of the feed's source hash.
const HOLDER = 'lease-holder';
const UNTIL = 'lease-until';
const STATE = 'poll-state';

export interface Lease {
  /** Costs nothing unless a renewal has been missed. */
  isStillHeld(): Promise<boolean>;
  /** A commit that stores the state and gives the lease back, or writes nothing if the lease was lost. */
  finish(state: PollState): Commit;
}

/** A feed as one look at Redis found it. */
export interface Sighting {
  state: PollState | null;
  leasedUntilMs: number;
  /** Does `work` under the feed's lease, or gives null if a fetcher has taken or renewed one since the look. */
  withLease<Result>(work: (lease: Lease) => Promise<Result>): Promise<Result | null>;
}

export async function lookAtFeed({ broker, clock }: Runtime, { network, feed }: FeedRef): Promise<Sighting> {
  const key = broker.keys(network).source(feed);
  const [until = null, state = null] = await broker.redis.hmget(key, UNTIL, STATE);

  async function withLease<Result>(work: (lease: Lease) => Promise<Result>): Promise<Result | null> {
    const holder = randomUUID();
    const whileHeld = () => new Commit().expect(key, HOLDER, holder);
    const released = () => whileHeld().add('HDEL', key, HOLDER, UNTIL);
    let renewedAtMs = 0;
    async function extend(fenced: Commit): Promise<boolean> {
      const nowMs = clock();
      if (!(await fenced.add('HSET', key, HOLDER, holder, UNTIL, nowMs + LEASE_MS).run(broker.redis))) return false;
      renewedAtMs = nowMs;
      return true;
    }

    if (!(await extend(new Commit().expect(key, UNTIL, until).expect(key, STATE, state)))) return null;
    // While Redis is away nobody else can take the lease either, and the fence settles it afterwards.
    const renewal = setInterval(() => extend(whileHeld()).catch(() => {}), RENEW_EVERY_MS);
    try {
      return await work({
        isStillHeld: async () => clock() - renewedAtMs < 2 * RENEW_EVERY_MS || extend(whileHeld()),
        finish: (next) => released().add('HSET', key, STATE, JSON.stringify(next)),
      });
    } catch (error) {
      await released().run(broker.redis);
      throw error;
    } finally {
      clearInterval(renewal);
    }
  }

  return { state: state === null ? null : JSON.parse(state), leasedUntilMs: Number(until), withLease };
}
