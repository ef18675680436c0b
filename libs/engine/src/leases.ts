import { randomUUID } from 'node:crypto';
import { Commit } from './commit.ts';
import type { RedisClient } from './connection.ts';
import { script } from './script.ts';

// KEYS: a hash of `holder:<name>` and `until:<name>`. ARGV: this holder, how long a lease lasts, the names it wants.
// It goes by the clock of Redis, as those of the holders may differ by more than a lease lasts.
const takeLeases = script<Buffer[]>(`
local time = redis.call('TIME')
local nowMs, holders = time[1] * 1000 + math.floor(time[2] / 1000), {}
for _, field in ipairs(redis.call('HKEYS', KEYS[1])) do
  local name = string.match(field, '^until:(.*)')
  if name and tonumber(redis.call('HGET', KEYS[1], field)) <= nowMs then redis.call('HDEL', KEYS[1], field, 'holder:' .. name) end
end
for index = 3, #ARGV do
  redis.call('HSETNX', KEYS[1], 'holder:' .. ARGV[index], ARGV[1])
  if redis.call('HGET', KEYS[1], 'holder:' .. ARGV[index]) == ARGV[1] then
    redis.call('HSET', KEYS[1], 'until:' .. ARGV[index], nowMs + ARGV[2])
    redis.call('EXPIRE', KEYS[1], 3600)
  end
end
local fields = redis.call('HGETALL', KEYS[1])
for index = 1, #fields, 2 do
  local name = string.match(fields[index], '^holder:(.*)')
  if name then table.insert(holders, name) table.insert(holders, fields[index + 1]) end
end
return holders`);

// KEYS and ARGV as above, with one name.
const renewLease = script<1 | null>(`
if redis.call('HGET', KEYS[1], 'holder:' .. ARGV[3]) ~= ARGV[1] then return nil end
local time = redis.call('TIME')
redis.call('HSET', KEYS[1], 'until:' .. ARGV[3], time[1] * 1000 + math.floor(time[2] / 1000) + ARGV[2])
return redis.call('EXPIRE', KEYS[1], 3600)`);

/** One holder's part in a set of named leases. Each has one holder at a time, and lapses unless it is renewed. */
export class Leases {
  readonly holder = randomUUID();

  constructor(
    private readonly redis: RedisClient,
    private readonly key: string,
    private readonly lapseMs: number,
  ) {}

  /** Takes or renews those of the names that nobody else holds, and gives the holder of every lease. */
  async take(...names: string[]): Promise<Map<string, string>> {
    const reply = (await takeLeases(this.redis, [this.key], [this.holder, this.lapseMs, ...names])).map(String);
    return new Map(reply.flatMap((name, index) => (index % 2 === 0 ? [[name, reply[index + 1] ?? '']] : [])));
  }

  /** Unlike `take`, gives false for a lease that was lost, though it may be free again. */
  async renew(name: string): Promise<boolean> {
    return (await renewLease(this.redis, [this.key], [this.holder, this.lapseMs, name])) !== null;
  }

  /** Takes a lease away from `holder`, if that still has it. */
  takeFrom(holder: string, name: string): Promise<boolean> {
    const commit = new Commit().expect(this.key, `holder:${name}`, holder);
    return commit.add('HSET', this.key, `holder:${name}`, this.holder).run(this.redis);
  }

  /** Has a commit give a lease back. It then writes nothing at all if another has taken the lease. */
  release(commit: Commit, name: string): Commit {
    return commit
      .expect(this.key, `holder:${name}`, this.holder)
      .add('HDEL', this.key, `holder:${name}`, `until:${name}`);
  }
}

const WORK = { name: 'work', lapseMs: 8_000, renewEveryMs: 2_000 };

export interface HeldLease {
  /** For a process that may have been frozen. It asks Redis only once the work has lasted a while. */
  isStillHeld(): Promise<boolean>;
  /** The work's last commit. It gives the lease back, or writes nothing if the lease was lost. */
  lastCommit(): Commit;
}

/** Does `work` under the lease at `key`, and renews that meanwhile. Gives null at once if another has it. */
export async function withLease<Result>(
  redis: RedisClient,
  key: string,
  work: (lease: HeldLease) => Promise<Result>,
): Promise<Result | null> {
  const leases = new Leases(redis, key, WORK.lapseMs);
  const startMs = performance.now();
  if ((await leases.take(WORK.name)).get(WORK.name) !== leases.holder) return null;
  // While Redis is away nobody else can take the lease either, and the fence settles it afterwards.
  const renewal = setInterval(() => leases.renew(WORK.name).catch(() => {}), WORK.renewEveryMs);
  let isReleased = false;
  const lastCommit = () => {
    isReleased = true;
    return leases.release(new Commit(), WORK.name);
  };
  const isStillHeld = async () => performance.now() - startMs < WORK.renewEveryMs || leases.renew(WORK.name);
  try {
    return await work({ isStillHeld, lastCommit });
  } catch (error) {
    isReleased = false;
    throw error;
  } finally {
    clearInterval(renewal);
    if (!isReleased) await lastCommit().run(redis);
  }
}
