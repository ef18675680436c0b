import { Actor, Commit, consumeChanges, LEDGER, Ledger, readShardChanges, type ShardRef } from '@linepulse/queues';
import type { Runtime } from '@linepulse/runtime';
import { inSpan } from '@linepulse/telemetry';
import { newShardState, STATISTICS } from './statistics/index.ts';
import { followVehicles } from './statistics/positions.ts';
import { WRITE_AT_ROWS } from './writer/index.ts';

/** One shard of a network. Each step commits its next few change entries: state, cursor and finished rows together. */
export function createShard(runtime: Runtime, ref: ShardRef): () => Promise<boolean> {
  const { broker } = runtime;
  const { network, shard } = ref;
  const keys = broker.keys(network);
  const cursorField = LEDGER.shardCursor(shard);
  const place = { cursorKey: keys.ledger, cursorField, tableKey: (table: string) => keys.shardTable(shard, table) };
  let held = { shardCount: 0, actor: new Actor(broker.redis, place, newShardState) };

  return async () => {
    const ledger = await Ledger.read(broker, network);
    if (!ledger.shardsWithWork.includes(shard)) return false;
    // A new shard count deals the state out again without moving the cursors.
    const { shardCount } = ledger;
    if (shardCount !== held.shardCount) held = { shardCount, actor: new Actor(broker.redis, place, newShardState) };

    const cursor = ledger.text(cursorField);
    const entries = await readShardChanges(broker, ref, cursor);
    const last = entries.at(-1);
    if (!last) return false;

    let hasRows = false;
    const commit = new Commit().expect(keys.ledger, LEDGER.shardCount, String(shardCount));
    const wakeWriter = () => {
      hasRows = true;
    };
    const step = { ...ref, runtime, keys, commit, wakeWriter };
    const replies = await held.actor.advance({ from: cursor, to: last.id }, commit, async (state) => {
      for (const entry of entries) {
        const span = { network, feed: entry.feed, parent: entry.trace, attributes: { 'linepulse.shard': shard } };
        await inSpan('aggregate', span, async () => {
          for (const apply of STATISTICS) await apply(state, entry, step);
        });
      }
      followVehicles(state, entries, step);
      consumeChanges(commit, keys, shard, entries);
    });
    if (!replies) return true;
    if (hasRows || ledger.count(LEDGER.outboxRows) >= WRITE_AT_ROWS) await broker.nudge('write', [{ network }]);
    // What has come since the step began has a job of its own, or is meant to wait for the sweep.
    return entries.length < ledger.count(LEDGER.unreadEntries(shard));
  };
}
