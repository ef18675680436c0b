import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '@linepulse/config';
import { script } from '@linepulse/engine';
import type { Broker } from '@linepulse/pipeline';
import { StatusError } from '../http/errors.ts';
import { REQUEST_TIMEOUT_SECONDS } from '../http/fetch.ts';
import type { PollState } from './poll-state.ts';

// Both scripts go by the clock of Redis, as fetchers' own may differ by more than the gaps that they must keep.
// KEYS: the host's pace (when the next request may start, and the gap that 429s have forced), and its claims.
const PRELUDE = `
local pace, claims = KEYS[1], KEYS[2]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local stored = redis.call('HMGET', pace, 'next-start', 'forced-gap', 'paused-until')
local nextStart, forcedGap, pausedUntil = tonumber(stored[1]) or 0, tonumber(stored[2]) or 0, tonumber(stored[3]) or 0
local function store(key, ...)
  redis.call('HSET', key, ...)
  redis.call('EXPIRE', key, 3600)
end`;

/**
 * Gives a request a place, or keeps it in line for a moment. Whoever has waited longest goes first.
 * ARGV: the request's id, its lane, the places in a lane, how long a place is held at most, the configured gap, and
 * how long it is kept in line. Replies -1 to go, or else the time that must pass at least.
 */
const enterHost = script<number>(`${PRELUDE}
local id, lane, places, holdMs, keepMs = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[6])
local gap = math.max(tonumber(ARGV[5]), forcedGap)
local own = redis.call('HGET', claims, id)
local since = own and cjson.decode(own).since or now

local taken, lanesAhead = { [lane] = 0 }, {}
local fields = redis.call('HGETALL', claims)
for index = 1, #fields, 2 do
  local claim = cjson.decode(fields[index + 1])
  taken[claim.lane] = taken[claim.lane] or 0
  if claim.expires <= now then redis.call('HDEL', claims, fields[index])
  elseif not claim.since then taken[claim.lane] = taken[claim.lane] + 1
  elseif claim.since < since then table.insert(lanesAhead, claim.lane) end
end

local mayStart = now >= math.max(nextStart, pausedUntil)
for _, ahead in ipairs(lanesAhead) do
  if gap > 0 and taken[ahead] < places then mayStart = false end
  taken[ahead] = taken[ahead] + 1
end
if mayStart and taken[lane] < places then
  store(claims, id, cjson.encode({ lane = lane, expires = now + holdMs }))
  if gap > 0 then store(pace, 'next-start', now + gap) end
  return -1
end
store(claims, id, cjson.encode({ lane = lane, since = since, expires = now + keepMs }))
return math.max(nextStart, pausedUntil, now) - now`);

/**
 * Frees a request's place. A 429 doubles the gap between requests, from half a second up to 30 s, and any other
 * answer takes a tenth off it.
 * ARGV: the request's id, then the pause that its 429 asks for, or -1 without a 429.
 */
const leaveHost = script<null>(`${PRELUDE}
redis.call('HDEL', claims, ARGV[1])
local pauseMs = tonumber(ARGV[2])
if pauseMs >= 0 then
  -- Requests that were under way together are refused together, and that is one sign, not several.
  if now >= pausedUntil then forcedGap = math.min(math.max(forcedGap * 2, 500), 30000) end
  store(pace, 'forced-gap', forcedGap, 'paused-until', math.max(pausedUntil, now + pauseMs, now + forcedGap))
elseif forcedGap > 0 then
  store(pace, 'forced-gap', forcedGap > 50 and math.floor(forcedGap * 0.9) or 0)
end`);

const PLACES_PER_LANE = 4;
const SLOW_REQUEST_MS = 1_000;
const MAX_PAUSE_SECONDS = 300;
const ASK_AGAIN_MS = { soonest: 20, latest: 500 };
const KEEP_IN_LINE_MS = 2_000;

/** Feeds wait only behind others that did as well last time, so slow or dead ones cannot take every place. */
type Lane = 'quick' | 'slow' | 'hanging';
type LastPoll = Pick<PollState, 'lastRequestMs' | 'trouble'>;

function laneOf({ lastRequestMs, trouble }: LastPoll): Lane {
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

  /** Makes a feed's request once the host has room for it. `signal` ends the wait. */
  async spend<Result>(lastPoll: LastPoll, signal: AbortSignal, request: () => Promise<Result>): Promise<Result> {
    if (!this.#isShared && this.#gapMs === 0) return request();
    const id = randomUUID();
    const lane = laneOf(lastPoll);
    const entered = Promise.resolve(this.#lines.get(lane)).then(() => this.#enter(id, lane, signal));
    this.#lines.set(lane, Promise.allSettled([entered]));
    let pauseMs = -1;
    try {
      await entered;
      return await request();
    } catch (error) {
      if (error instanceof StatusError && error.status === 429) pauseMs = pauseAfter(error, lastPoll);
      throw error;
    } finally {
      await leaveHost(this.broker.redis, this.#keys, [id, pauseMs]);
    }
  }

  async #enter(id: string, lane: Lane, signal: AbortSignal): Promise<void> {
    // A request that turns out to be slow gives up its place among the quick ones, and runs on.
    const holdMs = lane === 'quick' ? SLOW_REQUEST_MS : REQUEST_TIMEOUT_SECONDS * 1000;
    const claim = [id, lane, PLACES_PER_LANE, holdMs, this.#gapMs, KEEP_IN_LINE_MS];
    for (;;) {
      signal.throwIfAborted();
      const waitMs = await enterHost(this.broker.redis, this.#keys, claim);
      if (waitMs < 0) return;
      await sleep(Math.min(Math.max(waitMs, ASK_AGAIN_MS.soonest), ASK_AGAIN_MS.latest));
    }
  }
}

/** A feed that is refused time after time has a quota of its own, and must not keep the whole host waiting. */
function pauseAfter({ code, retryAfterSeconds }: StatusError, { trouble }: LastPoll): number {
  return trouble?.code === code ? 0 : Math.min(retryAfterSeconds ?? 0, MAX_PAUSE_SECONDS) * 1000;
}
