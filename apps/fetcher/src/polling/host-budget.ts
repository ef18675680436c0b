import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '@linepulse/config';
import type { Broker } from '@linepulse/pipeline';
import { REQUEST_TIMEOUT_SECONDS } from '../http/fetch.ts';
import { StatusError } from '../http/status-error.ts';
import { enterHost, leaveHost } from './host-scripts.ts';
import type { PollState } from './poll-state.ts';

const PLACES_PER_LANE = 4;
const SLOW_REQUEST_MS = 1_000;
const MAX_PAUSE_SECONDS = 300;
const ASK_AGAIN_MS = { soonest: 20, latest: 500 };
const KEEP_TURN_MS = 2_000;

/** Feeds wait only behind others that did as well last time, so slow or dead ones cannot take every place. */
type Lane = 'quick' | 'slow' | 'hanging';
type History = Pick<PollState, 'lastRequestMs' | 'trouble'>;

function laneOf({ lastRequestMs, trouble }: History): Lane {
  if (trouble?.code === 'timeout') return 'hanging';
  return (lastRequestMs ?? 0) > SLOW_REQUEST_MS ? 'slow' : 'quick';
}

/** Always with its port. */
export function hostOf(url: string): string {
  const { hostname, port, protocol } = new URL(url);
  return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
}

/** What the feeds on one host and port may ask of it, across all fetchers. */
export class HostBudget {
  /** Only the first in this process's line for a lane asks Redis, so a long line costs no more than a short one. */
  readonly #lines = new Map<Lane, Promise<unknown>>();
  readonly #keys: string[];
  readonly #gapMs: number;
  readonly #isShared: boolean;

  constructor(
    private readonly broker: Broker,
    host: string,
    { rates, feedCount }: { rates: Config['hosts']; feedCount: number },
  ) {
    const byName = new Map(Object.entries(rates));
    const rate = byName.get(host) ?? byName.get(host.replace(/:\d+$/, ''));
    this.#keys = ['pace', 'claims'].map((name) => `${broker.prefix}:{host:${host}}:${name}`);
    this.#gapMs = rate ? Math.ceil(60_000 / rate.requestsPerMinute) : 0;
    this.#isShared = feedCount > 1;
  }

  /** Makes a feed's request when its turn has come. `signal` ends the wait. */
  async spend<Result>(history: History, signal: AbortSignal, request: () => Promise<Result>): Promise<Result> {
    if (!this.#isShared && this.#gapMs === 0) return request();
    const id = randomUUID();
    const lane = laneOf(history);
    const turn = Promise.resolve(this.#lines.get(lane)).then(() => this.#enter(id, lane, signal));
    this.#lines.set(lane, Promise.allSettled([turn]));
    let pauseMs = -1;
    try {
      await turn;
      return await request();
    } catch (error) {
      if (error instanceof StatusError && error.status === 429) pauseMs = pauseAfter(error, history);
      throw error;
    } finally {
      await leaveHost(this.broker.redis, this.#keys, [id, pauseMs]);
    }
  }

  async #enter(id: string, lane: Lane, signal: AbortSignal): Promise<void> {
    // A request that turns out to be slow gives up its place among the quick ones, and runs on.
    const holdMs = lane === 'quick' ? SLOW_REQUEST_MS : REQUEST_TIMEOUT_SECONDS * 1000;
    const claim = [id, lane, PLACES_PER_LANE, holdMs, this.#gapMs, KEEP_TURN_MS];
    for (;;) {
      signal.throwIfAborted();
      const waitMs = await enterHost(this.broker.redis, this.#keys, claim);
      if (waitMs < 0) return;
      await sleep(Math.min(Math.max(waitMs, ASK_AGAIN_MS.soonest), ASK_AGAIN_MS.latest));
    }
  }
}

/** A feed that is refused time after time has a quota of its own, and must not keep the whole host waiting. */
function pauseAfter({ code, retryAfterSeconds }: StatusError, { trouble }: History): number {
  return trouble?.code === code ? 0 : Math.min(retryAfterSeconds ?? 0, MAX_PAUSE_SECONDS) * 1000;
}
