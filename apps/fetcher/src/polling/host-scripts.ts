import { script } from '@linepulse/engine';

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
 * Gives a request a place, or keeps its turn for a moment. Whoever has waited longest goes first.
 * ARGV: the request's id, its lane, the places in a lane, how long a place is held at most, the configured gap, and
 * how long a turn is kept. Replies -1 to go, or else the time that must pass at least.
 */
export const enterHost = script<number>(`${PRELUDE}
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
export const leaveHost = script<null>(`${PRELUDE}
redis.call('HDEL', claims, ARGV[1])
local pauseMs = tonumber(ARGV[2])
if pauseMs >= 0 then
  -- Requests that were under way together are refused together, and that is one sign, not several.
  if now >= pausedUntil then forcedGap = math.min(math.max(forcedGap * 2, 500), 30000) end
  store(pace, 'forced-gap', forcedGap, 'paused-until', math.max(pausedUntil, now + pauseMs, now + forcedGap))
elseif forcedGap > 0 then
  store(pace, 'forced-gap', forcedGap > 50 and math.floor(forcedGap * 0.9) or 0)
end`);
