import { range } from '@linepulse/base';
import { closeQuality, type Diff, type DiffOptions, diffEnd, measureQuality } from '@linepulse/diff';
import { Actor, Commit, type JournalEntry, type JournalSize, MAX_JOURNAL_STEPS, release } from '@linepulse/engine';
import { type FeedState, finishFormats, formatOf } from '@linepulse/formats';
import {
  appendChanges,
  appendToOutbox,
  consumeInbox,
  countOutcomes,
  discard,
  type FeedRef,
  type InboxEntry,
  type InboxMessage,
  OFFSET,
  peekInbox,
  type Runtime,
  storedDiffer,
  writeDifferStatus,
} from '@linepulse/pipeline';
import { currentTraceParent, inSpan } from '@linepulse/telemetry';

/**
 * A batch of HFP with this many changes to vehicles is published at once, and left for the shards' next sweep. They then
 * write a vehicle once for several of its positions.
 */
const BUSY_BATCH_CHANGES = 50;
/** With fewer changes than this, a job for each shard would cost more than the shards' work, so they share one. */
const SHARED_JOB_CHANGES = 500;
/** A longer journal saves little more, and whoever loads the tables has to repeat it. */
const JOURNAL_PASSES = 12;
const MAX_JOURNAL_BYTES = 48 * 2 ** 20;
/** Small snapshots save next to nothing by a long journal, and hundreds of such journals would fill Redis. */
const SMALL_SNAPSHOTS = { belowBytes: 64 * 1024, steps: 2 };

function diffMessage(state: FeedState, message: InboxMessage, options: DiffOptions): Diff[] {
  if (message.type !== 'end') return formatOf(message).diff(state, message, options);
  return [...finishFormats(state, options), diffEnd(state, message, options.shards)];
}

function journalEntryOf(
  { message, encoded, blob }: InboxEntry,
  { heartbeatSeconds, evictAfterPolls }: DiffOptions,
  { steps }: JournalSize,
): JournalEntry<DiffOptions> | null {
  // A feed that is retired must leave no blobs.
  if (message.type === 'end' || (steps + 1) * encoded.length > MAX_JOURNAL_BYTES) return null;
  const { isSnapshot, shareOfEntities } = formatOf(message);
  const isSmall = isSnapshot && encoded.length < SMALL_SNAPSHOTS.belowBytes;
  if (steps >= (isSmall ? SMALL_SNAPSHOTS.steps : Math.min(JOURNAL_PASSES / shareOfEntities, MAX_JOURNAL_STEPS)))
    return null;
  return { note: { heartbeatSeconds, evictAfterPolls }, parts: blob ? [] : [encoded], blob };
}

/** One feed's differ. Each step commits the oldest message of its inbox: fingerprints, cursor and changes together. */
export function createDiffer({ broker, config, clock }: Runtime, ref: FeedRef): () => Promise<boolean> {
  const { network, feed } = ref;
  const keys = broker.keys(network);
  const cursorField = OFFSET.differCursor(feed);
  const actor = new Actor(broker.redis, { key: keys.offsets, field: cursorField }, storedDiffer(keys, feed));

  async function commitEntry(entry: InboxEntry, cursor: string | null, storedShards: string | null): Promise<void> {
    const { message, receivedAtMs } = entry;
    const shardCount = Number(storedShards ?? config.pipeline.shards);
    const commit = new Commit()
      .expect(keys.offsets, OFFSET.shardCount, storedShards)
      .expect(keys.offsets, OFFSET.nextShardCount, null);
    const changeCounts = { snapshot: 0, update: 0, end: 0 };
    const isCommitted = await actor.advance({ from: cursor, to: entry.id }, commit, (state, journal) => {
      const closedHour = message.type === 'end' ? closeQuality(state) : measureQuality(state, { ...entry, ...message });
      if (closedHour) appendToOutbox(commit, keys, 'quality', [{ ...closedHour, feed }]);
      for (const diff of diffMessage(state, message, { ...config.pipeline, shards: shardCount })) {
        const { type, time, batches, outcomes } = diff;
        changeCounts[type] += diff.changeCount;
        const { windowSeconds } = config.pipeline;
        const header = { feed, type, time, windowSeconds, receivedAtMs, trace: currentTraceParent() };
        commit.add('HSETNX', keys.offsets, OFFSET.shardCount, shardCount);
        appendChanges(commit, keys, header, batches);
        countOutcomes(commit, keys, feed, outcomes);
      }
      if (message.type === 'end' && message.retire) commit.add('HSET', keys.offsets, OFFSET.retiredAt(feed), entry.id);
      consumeInbox(commit, keys, feed, entry);
      writeDifferStatus(commit, keys, feed, state, Math.max(0, clock() - receivedAtMs));
      const journalEntry = journal && journalEntryOf(entry, config.pipeline, journal);
      if (!journalEntry) discard(commit, entry.blob);
      return journalEntry;
    });
    if (!isCommitted || (message.type !== 'end' && changeCounts.update >= BUSY_BATCH_CHANGES)) return;
    const changeCount = changeCounts.snapshot + changeCounts.update + changeCounts.end;
    const shards = range(shardCount).map((shard) => ({ network, shard }));
    await broker.nudge('aggregate', changeCount < SHARED_JOB_CHANGES ? [shards] : shards);
  }

  return async () => {
    const fields = [cursorField, OFFSET.shardCount, OFFSET.nextShardCount];
    const [cursor = null, storedShards = null, isResharding] = await broker.redis.hmget(keys.offsets, ...fields);
    const [entry] = isResharding ? [] : await peekInbox(broker, ref);
    if (!entry) return false;
    await inSpan('diff', { ...ref, parent: entry.trace }, () => commitEntry(entry, cursor, storedShards));
    release(entry.encoded);
    return true;
  };
}
