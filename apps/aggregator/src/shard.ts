import { Actor, Commit, type JournalSize } from '@linepulse/engine';
import {
  consumeChanges,
  networkOf,
  OFFSET,
  Offsets,
  type Runtime,
  readShardChanges,
  type ShardRef,
  zoneOf,
} from '@linepulse/pipeline';
import { inSpan } from '@linepulse/telemetry';
import { journalEntryOf, storedShard } from './shard-state.ts';
import { applyEntries } from './statistics/index.ts';
import type { Circumstances } from './statistics/statistic.ts';
import { WRITE_AT_ROWS } from './writer/index.ts';

/** Whoever loads the shard has to repeat its journal, which at these sizes takes about a second. */
const JOURNAL_LIMITS = { steps: 12, bytes: 4 * 2 ** 20 };
/** Small steps save next to nothing by a long journal, and hundreds of such journals would fill Redis. */
const SMALL_STEPS = { belowBytes: 8 * 1024, most: 2 };

function hasRoom({ steps, bytes }: JournalSize): boolean {
  const most = bytes < steps * SMALL_STEPS.belowBytes ? SMALL_STEPS.most : JOURNAL_LIMITS.steps;
  return steps < most && bytes < JOURNAL_LIMITS.bytes;
}

async function circumstancesOf(runtime: Runtime, networkId: string): Promise<Circumstances> {
  const network = networkOf(runtime, networkId);
  const inUse = await runtime.timetables.inUse(networkId);
  return { inUse, timeZone: zoneOf(inUse[0], network), feedOrder: network?.feeds.map(({ id }) => id) ?? [] };
}

/** One shard of a network. Each step commits its next few change entries: state, cursor and finished rows together. */
export function createShard(runtime: Runtime, ref: ShardRef): () => Promise<boolean> {
  const { broker } = runtime;
  const { network, shard } = ref;
  const keys = broker.keys(network);
  const cursorField = OFFSET.shardCursor(shard);
  const newActor = () => new Actor(broker.redis, { key: keys.offsets, field: cursorField }, storedShard(runtime, ref));
  let held = { shardCount: 0, actor: newActor() };

  return async () => {
    const offsets = await Offsets.read(broker, network);
    if (!offsets.shardsWithWork.includes(shard)) return false;
    // A new shard count deals the state out again without moving the cursors.
    const { shardCount } = offsets;
    if (shardCount !== held.shardCount) held = { shardCount, actor: newActor() };

    const cursor = offsets.text(cursorField);
    const entries = await readShardChanges(broker, ref, cursor);
    const last = entries.at(-1);
    if (!last) return false;

    let hasRows = false;
    const commit = new Commit().expect(keys.offsets, OFFSET.shardCount, String(shardCount));
    const wakeWriter = () => {
      hasRows = true;
    };
    const step = { ...ref, ...(await circumstancesOf(runtime, network)), runtime, keys, commit, wakeWriter };
    const isCommitted = await held.actor.advance({ from: cursor, to: last.id }, commit, async (state, journal) => {
      await applyEntries(state, entries, step, ({ feed, trace }, apply) =>
        inSpan('aggregate', { network, feed, parent: trace, attributes: { 'linepulse.shard': shard } }, apply),
      );
      consumeChanges(commit, keys, shard, entries);
      return journal && hasRoom(journal) ? journalEntryOf(entries, step) : null;
    });
    if (!isCommitted) return true;
    if (hasRows || offsets.count(OFFSET.outboxRows) >= WRITE_AT_ROWS) await broker.nudge('write', [{ network }]);
    // What has come since the step began has a job of its own, or is meant to wait for the sweep.
    return entries.length < offsets.count(OFFSET.unreadEntries(shard));
  };
}
