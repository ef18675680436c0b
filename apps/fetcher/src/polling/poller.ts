import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { getOrCreate } from '@linepulse/base';
import { type FeedRef, isBacklogged, isNewestConfig, type Runtime } from '@linepulse/pipeline';
import { inSpan } from '@linepulse/telemetry';
import { SpanStatusCode } from '@opentelemetry/api';
import { awaitTimetables } from './await-timetables.ts';
import { HostBudget, hostOf } from './host-budget.ts';
import { lookAtFeed } from './lease.ts';
import { tickMs } from './pacing.ts';
import { poll } from './poll.ts';
import { addressOf, newPollState, notBeforeMs } from './poll-state.ts';
import { recordPause } from './record.ts';
import { nameOf, type PolledFeed, polledFeedsOf, type Turn } from './turn.ts';

/** How long a stop waits for requests that are under way. Orchestrators commonly kill after 10 s. */
const DRAIN_MS = 5_000;
const NO_POLL = 'no-poll';

type KnownFeed = PolledFeed & { address: string; host: HostBudget };

/** Answers the ticks of every feed's scheduler. Any number of them may run, in any number of processes. */
export class Poller {
  readonly #feeds = new Map<string, KnownFeed>();
  readonly #stopping = new AbortController();
  readonly #abandoned = new AbortController();

  constructor(private readonly runtime: Runtime) {
    const { broker, config } = runtime;
    const byHost = new Map<string, PolledFeed[]>();
    for (const polled of polledFeedsOf(config)) getOrCreate(byHost, hostOf(polled.feed.url), () => []).push(polled);
    for (const [name, feeds] of byHost) {
      const host = new HostBudget(broker, name, { rates: config.hosts, feedCount: feeds.length });
      for (const { ref, feed } of feeds) this.#feeds.set(nameOf(ref), { ref, feed, host, address: addressOf(feed) });
    }
    setMaxListeners(0, this.#stopping.signal, this.#abandoned.signal);
  }

  /** Polls the feed if it falls due before its next tick, and gives the poll's result. */
  async tick(ref: FeedRef): Promise<string> {
    // During a rolling change, the tick may be for a feed that only a newer config has.
    const known = this.#feeds.get(nameOf(ref));
    try {
      return (known && (await this.#pollIfDue(known))) ?? NO_POLL;
    } catch (error) {
      if (this.#stopping.signal.aborted) return NO_POLL;
      throw error;
    }
  }

  /** Ticks that are waiting end at once; requests under way get a moment to finish. */
  stop(): void {
    this.#stopping.abort();
    setTimeout(() => this.#abandoned.abort(), DRAIN_MS).unref();
  }

  async #pollIfDue({ address, ...known }: KnownFeed): Promise<string | null> {
    const { runtime } = this;
    const { state: stored, leasedUntilMs, withLease } = await lookAtFeed(runtime, known.ref);
    const hasMoved = stored !== null && stored.address !== address;
    if (hasMoved && !(await isNewestConfig(runtime.broker, 'fetcher', runtime.config.revisionMs))) return null;
    const state = stored && !hasMoved ? stored : newPollState(address, stored?.feedClock);

    // Waiting out the rest keeps a cadence that is no multiple of the tick, and takes over a lease as it lapses.
    const waitMs = Math.max(notBeforeMs(known.feed, state), leasedUntilMs) - runtime.clock();
    if (waitMs >= tickMs(known.feed.intervalSeconds)) return null;
    const signals = { stopping: this.#stopping.signal, abandoned: this.#abandoned.signal };
    if (waitMs > 0) await sleep(waitMs, null, { signal: signals.stopping });
    return withLease((lease) => takeTurn({ ...known, ...signals, runtime, state, lease }));
  }
}

async function takeTurn(turn: Turn): Promise<string | null> {
  if (await isBacklogged(turn.runtime.broker, turn.ref.network)) {
    await recordPause(turn);
    return null;
  }
  const timetables = await awaitTimetables(turn);
  if (!timetables) return null;
  turn.stopping.throwIfAborted();
  return inSpan('poll', { ...turn.ref, parent: null }, async (span) => {
    const outcome = await poll(turn, timetables);
    span.setAttribute('linepulse.poll.result', outcome?.result ?? 'lease-lost');
    if (outcome?.isBad) span.setStatus({ code: SpanStatusCode.ERROR, message: outcome.result });
    return outcome?.result ?? null;
  });
}
