import { at } from '@linepulse/model';
import type { RedisClient } from './connection.ts';
import { type Argument, script } from './script.ts';

// KEYS: every key that is checked or written; all share one hash tag.
// ARGV: the plan as JSON, then the arguments of its commands in turn.
// A script has no rollback, so every fence is checked before the first write.
const runPlan = script<unknown[] | null>(`
local plan = cjson.decode(ARGV[1])
for _, fence in ipairs(plan.fields) do
  if redis.call('HGET', KEYS[fence[1]], fence[2]) ~= fence[3] then return nil end
end
for _, fence in ipairs(plan.entries) do
  if #redis.call('XRANGE', KEYS[fence[1]], fence[2], fence[2]) == 0 then return nil end
end
for _, fence in ipairs(plan.lengths) do
  if redis.call(fence[1], KEYS[fence[2]]) ~= fence[3] then return nil end
end
local replies, first = {}, 2
for index, command in ipairs(plan.commands) do
  local last = first + command[3] - 1
  replies[index] = redis.call(command[1], KEYS[command[2]], unpack(ARGV, first, last))
  first = last + 1
end
return replies`);

// Lua cannot unpack many thousands of values at once. Even, so that a chunk holds whole pairs.
const CHUNK_ARGUMENTS = 2_000;
/** Longer than any commit takes. */
const UNCLAIMED_SECONDS = 60;

/** Writes that happen together or not at all, and only if what they were worked out from still stands. */
export class Commit {
  readonly #keys = new Map<string, number>();
  readonly #fields: [key: number, field: string, value: string | false][] = [];
  readonly #entries: [key: number, id: string][] = [];
  readonly #lengths: [command: 'LLEN' | 'STRLEN', key: number, length: number][] = [];
  readonly #attached = new Map<string, Buffer>();
  readonly #commands: [name: string, key: number, argumentCount: number][] = [];
  readonly #arguments: Argument[] = [];

  /** Commit only if a hash's field still has this value; null means absent. */
  expect(key: string, field: string, value: string | null): this {
    this.#fields.push([this.#indexOf(key), field, value ?? false]);
    return this;
  }

  /** Commit only if a stream still has this entry. It is gone when Redis was set back since it was read. */
  expectEntry(key: string, id: string): this {
    this.#entries.push([this.#indexOf(key), id]);
    return this;
  }

  /** Commit only if a list still has this many items. */
  expectLength(key: string, length: number): this {
    this.#lengths.push(['LLEN', this.#indexOf(key), length]);
    return this;
  }

  /** Deletes entries read from the head of a stream. Of two readers of the same ones, only the first commits. */
  takeEntries(key: string, entries: readonly { id: string }[]): this {
    const ids = entries.map(({ id }) => id);
    return this.expectEntry(key, at(ids, 0))
      .expectEntry(key, at(ids, ids.length - 1))
      .addChunked('XDEL', key, ids);
  }

  /** Sets a new key to a value that is too large for a script. It is sent ahead, and expires unless the commit holds. */
  attach(key: string, value: Buffer): this {
    this.#attached.set(key, value);
    this.#lengths.push(['STRLEN', this.#indexOf(key), value.length]);
    return this.add('PERSIST', key);
  }

  rename(key: string, newKey: string): this {
    this.#indexOf(newKey);
    return this.add('RENAME', key, newKey);
  }

  /** Any command whose first argument is its only key. */
  add(name: string, key: string, ...args: Argument[]): this {
    this.#commands.push([name, this.#indexOf(key), args.length]);
    this.#arguments.push(...args);
    return this;
  }

  /** A command such as HSET or HDEL, over any number of arguments, none included. */
  addChunked(name: string, key: string, args: Argument[]): this {
    for (let first = 0; first < args.length; first += CHUNK_ARGUMENTS) {
      this.add(name, key, ...args.slice(first, first + CHUNK_ARGUMENTS));
    }
    return this;
  }

  /** The reply of each command, or null if a fence did not hold and nothing was written. */
  async run(redis: RedisClient): Promise<unknown[] | null> {
    await Promise.all([...this.#attached].map(([key, value]) => redis.set(key, value, 'EX', UNCLAIMED_SECONDS)));
    const fences = { fields: this.#fields, entries: this.#entries, lengths: this.#lengths };
    const plan = JSON.stringify({ ...fences, commands: this.#commands });
    return runPlan(redis, [...this.#keys.keys()], [plan as Argument].concat(this.#arguments));
  }

  #indexOf(key: string): number {
    const index = this.#keys.get(key) ?? this.#keys.size + 1;
    this.#keys.set(key, index);
    return index;
  }
}
