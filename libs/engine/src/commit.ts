import { at } from '@linepulse/base';
import type { RedisClient } from './connection.ts';
import { type Argument, script } from './script.ts';

// ARGV: the fences and the size of each command as JSON, then the commands. All keys share one hash tag.
// A script has no rollback, so every fence is checked before the first write.
const runPlan = script<1 | null>(`
local plan = cjson.decode(ARGV[1])
for _, fence in ipairs(plan.fields) do
  if redis.call('HGET', fence[1], fence[2]) ~= fence[3] then return nil end
end
for _, fence in ipairs(plan.entries) do
  if #redis.call('XRANGE', fence[1], fence[2], fence[2]) == 0 then return nil end
end
for _, fence in ipairs(plan.lengths) do
  if redis.call(fence[1], fence[2]) ~= fence[3] then return nil end
end
local call, unpack, place = redis.call, unpack, 2
for _, size in ipairs(plan.sizes) do
  call(unpack(ARGV, place, place + size - 1))
  place = place + size
end
return 1`);

// Lua cannot unpack many thousands of values at once. Even, so that a chunk holds whole pairs.
const CHUNK_ARGUMENTS = 2_000;
/** Longer than any commit takes. */
const UNCLAIMED_SECONDS = 60;

/** Writes that happen together or not at all, and only if what they were worked out from still stands. */
export class Commit {
  /** With repeats. */
  readonly #keys: string[] = [];
  readonly #fields: [key: string, field: string, value: string | false][] = [];
  readonly #entries: [key: string, id: string][] = [];
  readonly #lengths: [command: 'LLEN' | 'XLEN' | 'STRLEN', key: string, length: number][] = [];
  readonly #attached = new Map<string, Buffer>();
  readonly #keyOfValue = new Map<Buffer, string>();
  /** One after another, and how many parts each has. */
  readonly #commands: Argument[] = [];
  readonly #sizes: number[] = [];

  /** Commit only if a hash's field still has this value; null means absent. */
  expect(key: string, field: string, value: string | null): this {
    this.#fields.push([this.#named(key), field, value ?? false]);
    return this;
  }

  /** Commit only if a stream still has this entry. It is gone when Redis was set back since it was read. */
  expectEntry(key: string, id: string): this {
    this.#entries.push([this.#named(key), id]);
    return this;
  }

  /** Commit only if a list or a stream still has this many items. */
  expectLength(key: string, length: number, command: 'LLEN' | 'XLEN' = 'LLEN'): this {
    this.#lengths.push([command, this.#named(key), length]);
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
    const twin = this.#keyOfValue.get(value);
    this.#keyOfValue.set(value, key);
    // The same bytes travel, and are written to Redis's log, only once.
    if (twin) return this.add('COPY', twin, this.#named(key));
    this.#attached.set(key, value);
    this.#lengths.push(['STRLEN', this.#named(key), value.length]);
    return this.add('PERSIST', key);
  }

  rename(key: string, newKey: string): this {
    this.#named(newKey);
    for (const [value, known] of this.#keyOfValue) if (known === key) this.#keyOfValue.set(value, newKey);
    return this.add('RENAME', key, newKey);
  }

  /** Any command whose first argument is its only key. */
  add(name: string, key: string, ...args: Argument[]): this {
    this.#commands.push(name, this.#named(key), ...args);
    this.#sizes.push(2 + args.length);
    return this;
  }

  /** A command such as HSET or HDEL, over any number of arguments, none included. */
  addChunked(name: string, key: string, args: Argument[]): this {
    for (let first = 0; first < args.length; first += CHUNK_ARGUMENTS) {
      this.add(name, key, ...args.slice(first, first + CHUNK_ARGUMENTS));
    }
    return this;
  }

  /** False if a fence did not hold, and nothing was written. */
  async run(redis: RedisClient): Promise<boolean> {
    await Promise.all([...this.#attached].map(([key, value]) => redis.set(key, value, 'EX', UNCLAIMED_SECONDS)));
    const plan = { fields: this.#fields, entries: this.#entries, lengths: this.#lengths, sizes: this.#sizes };
    // A cluster that is moving the slot must refuse the whole script, so it is told of every key. One routes it.
    const keys = redis.isCluster ? [...new Set(this.#keys)] : this.#keys.slice(0, 1);
    return (await runPlan(redis, keys, [JSON.stringify(plan), ...this.#commands])) !== null;
  }

  #named(key: string): string {
    this.#keys.push(key);
    return key;
  }
}
