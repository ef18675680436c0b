import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { groupBy } from '@linepulse/base';
import { every, together, withLease } from '@linepulse/engine';
import { type FeedRef, HELD_FIELDS, holdOrRelease, isNewestConfig, type Role, type Runtime } from '@linepulse/pipeline';
import { HostBudget, hostOf } from './host-budget.ts';
import { type Poll, poll } from './poll.ts';
import {
  addressOf,
  afterStart,
  newPollState,
  notBeforeMs,
  POLL_STATE_FIELD,
  type PollState,
  tickMs,
} from './poll-state.ts';
import { nameOf, polledFeedsOf, reconcileSchedulers } from './schedulers.ts';

const RECONCILE_EVERY_MS = 5_000;
/** How long a stop waits for requests that are under way. Orchestrators commonly kill after 10 s. */
const DRAIN_MS = 5_000;

type KnownFeed = Pick<Poll, 'ref' | 'feed' | 'host'> & { address: string };

/** Polls every HTTP feed of the config into its inbox. */
export const startPolling: Role = async (runtime) => {
  const { broker, config, log } = runtime;
  const reconcile = async () => {
    if (await isNewestConfig(broker, 'fetcher', config.revisionMs)) await reconcileSchedulers(runtime);
  };
  // Before any tick is taken: after an outage every scheduler is overdue, and their starts must be spread out anew.
  // A failure is left to the regular round below, which reports it.
  await reconcile().catch(() => {});

  const poller = new Poller(runtime);
  // A feed has one tick at work and at most one more looking on, so slow feeds can never fill the worker.
  const concurrency = 2 * polledFeedsOf(config).length + 1;
  const running = together(
    broker.work('poll', (ref) => poller.tick(ref), { concurrency }),
    every(RECONCILE_EVERY_MS, 'Scheduling the polls', log, reconcile),
  );
  return {
    stop() {
      poller.stop();
      return running.stop();
    },
  };
};

/** Answers the ticks of every feed's scheduler. Any number of them may run, in any number of processes. */
export class Poller {
  readonly #feeds = new Map<string, KnownFeed>();
  readonly #startedAtMs: number;
  readonly #stopping = new AbortController();
  readonly #abandoned = new AbortController();

  constructor(private readonly runtime: Runtime) {
    const { broker, config } = runtime;
    this.#startedAtMs = runtime.clock();
    const byHost = groupBy(polledFeedsOf(config), ({ feed }) => hostOf(feed.url));
    for (const [name, feeds] of byHost) {
      const host = new HostBudget(broker, name, { rates: config.hosts, feedCount: feeds.length });
      for (const { ref, feed } of feeds) this.#feeds.set(nameOf(ref), { ref, feed, host, address: addressOf(feed) });
    }
    setMaxListeners(0, this.#stopping.signal, this.#abandoned.signal);
  }

  /** Polls the feed if it falls due before its next tick. Gives null if it does not, and otherwise what `poll` does. */
  async tick(ref: FeedRef): Promise<string | null> {
    // During a rolling change, the tick may be for a feed that only a newer config has.
    const known = this.#feeds.get(nameOf(ref));
    try {
      return known ? await this.#pollIfDue(known) : null;
    } catch (error) {
      if (this.#stopping.signal.aborted) return null;
      throw error;
    }
  }

  /** Ticks that are waiting end at once; requests under way get a moment to finish. */
  stop(): void {
    this.#stopping.abort();
    setTimeout(() => this.#abandoned.abort(), DRAIN_MS).unref();
  }

  async #pollIfDue({ address, ref, feed, host }: KnownFeed): Promise<string | null> {
    const { runtime } = this;
    const { broker, clock, config } = runtime;
    const keys = broker.keys(ref.network);
    const readState = () => broker.redis.hget(keys.source(ref.feed), POLL_STATE_FIELD);
    const [json = null, heldBodies] = await broker.redis.hmget(
      keys.source(ref.feed),
      POLL_STATE_FIELD,
      HELD_FIELDS.bodies,
    );
    // What was held for the timetable does not wait for the next poll as well. A failure is left for that to report.
    if (Number(heldBodies) > 0) await holdOrRelease(runtime, ref).catch(() => {});
    const stored: PollState | null = JSON.parse(json ?? 'null');
    const hasMoved = stored !== null && stored.address !== address;
    if (hasMoved && !(await isNewestConfig(broker, 'fetcher', config.revisionMs))) return null;
    const state =
      stored && !hasMoved ? afterStart(stored, this.#startedAtMs) : newPollState(address, stored?.feedClock);

    // Waiting out the rest keeps a cadence that is no multiple of the tick.
    const waitMs = notBeforeMs(feed, state) - clock();
    if (waitMs >= tickMs(feed.intervalSeconds)) return null;
    const signals = { stopping: this.#stopping.signal, abandoned: this.#abandoned.signal };
    if (waitMs > 0) await sleep(waitMs, null, { signal: signals.stopping });
    return withLease(broker.redis, keys.named(`feed:${ref.feed}:poll-lease`), async (lease) =>
      // Another fetcher may have polled since the state was read.
      (await readState()) === json ? poll({ runtime, ref, feed, host, state, lease, ...signals }) : null,
    );
  }
}
