import { at, compareText } from '@linepulse/base';
import type { NetworkConfig } from '@linepulse/config';
import { freshSecondsOf } from '@linepulse/diff';
import { readTogether, type StoredTable, script } from '@linepulse/engine';
import { type Change, ENTITY_TYPES, MINUTE } from '@linepulse/model';
import { Offsets, type Runtime, storedDiffer } from '@linepulse/pipeline';
import type { Names } from './names.ts';
import { LiveState } from './state.ts';

/** Stands for the place before a stream's first entry. */
export const STREAM_START = '0-0';

// Less than the time for which entries are kept, and more than consumers are promised.
const UNTRIMMED_MS = 5.5 * MINUTE * 1000;

/** The differs' tables as they stood at one entry of the change stream. */
export async function loadState(runtime: Runtime, network: NetworkConfig, names: Names) {
  const { broker } = runtime;
  const keys = broker.keys(network.id);
  const { feeds } = await Offsets.read(broker, network.id);
  const storedOf = (feed: string) => storedDiffer(runtime, { network: network.id, feed });
  type Replies = [StoredTable, [id: Buffer][], ...unknown[]];
  const [offsets, [last], ...replies] = await readTogether<Replies>(broker.redis, (reads) => {
    reads.hgetall(keys.offsets).xrevrangeBuffer(keys.changes, '+', '-', 'COUNT', 1);
    for (const feed of feeds) storedOf(feed).read(reads);
  });
  if (new Offsets(offsets).feeds.some((feed) => !feeds.includes(feed))) return null;

  const state = new LiveState(
    network.feeds.map(({ id }) => id),
    names,
  );
  for (const feed of feeds) {
    const stored = storedOf(feed);
    const { state: tables } = await stored.restore(replies.splice(0, stored.readCount));
    const entities = ENTITY_TYPES.flatMap((entity) =>
      [...tables[entity]]
        .filter(([, { missingSince }]) => missingSince === null)
        // A Redis hash has no order, and every replica should send the same state in the same one.
        .sort(([a], [b]) => compareText(a, b))
        .map(([, { value, publishedAt }]) => ({
          change: { entity, kind: 'added', value, from: null } as Change,
          publishedAt,
        })),
    );
    const clock = { time: tables.counters.get('time') ?? 0, freshSeconds: freshSecondsOf(tables) };
    const changes = entities.map(({ change }) => change);
    state.apply(feed, { type: 'snapshot', ...clock, changes }, (index) => at(entities, index).publishedAt);
  }
  return { state, entry: last ? at(last, 0).toString() : STREAM_START };
}

/** Whether the stream still has an entry, and so all that followed it. Trimming takes one away, as does a lost Redis. */
export async function streamHolds({ broker, clock }: Runtime, network: string, entry: string): Promise<boolean> {
  const key = broker.keys(network).changes;
  const found = await firstEntryFrom(broker.redis, [key], [entry]);
  if (entry !== STREAM_START) return found?.toString() === entry;
  return found === null || clock() - Number.parseInt(found.toString(), 10) < UNTRIMMED_MS;
}

// KEYS: the stream. ARGV: an entry id. Only an id comes back, as an entry can be large.
// A primary that has become a replica may be behind. It refuses even a trim of nothing, and the client then leaves it.
const firstEntryFrom = script<Buffer | null>(`
local trimmed = redis.pcall('XTRIM', KEYS[1], 'MINID', '0')
if type(trimmed) == 'table' and string.find(trimmed.err, 'READONLY') then return redis.error_reply('READONLY It is a replica.') end
local entry = redis.call('XRANGE', KEYS[1], ARGV[1], '+', 'COUNT', 1)[1]
return entry and entry[1] or false`);
