import { range } from '@linepulse/base';
import { Actor, type ActorStep, Commit, Faults, onInput, release, type StepFault } from '@linepulse/engine';
import { diffMessage, type FeedState, formatOf, needsTimetables } from '@linepulse/formats';
import {
  appendChanges,
  consumeInbox,
  countOutcomes,
  decodeInboxEntry,
  type FeedRef,
  feedOrderOf,
  type InboxEntry,
  noteSetAside,
  OFFSET,
  Offsets,
  outputsOf,
  peekRawInbox,
  type RawInboxEntry,
  type Runtime,
  storedDiffer,
  writeDifferStatus,
  writeFindings,
} from '@linepulse/pipeline';
import { DIFFER_STAGES } from '@linepulse/statistics';
import { currentTraceParent, inSpan } from '@linepulse/telemetry';
import type { Timetable } from '@linepulse/timetable';
import { isAhead, MAX_LEAD_SECONDS } from './pace.ts';

/**
 * Updates with this many changes are published at once, and gather for a while before the shards take them. A shard
 * then writes a vehicle once for several of its positions.
 */
const BUSY = { changes: 50, gatherMs: 5_000 };
/** With fewer changes than this, a job for each shard would cost more than the shards' work, so they share one. */
const SHARED_JOB_CHANGES = 500;
const GIVE_WAY_MS = 50;

/** One feed's differ. Each step commits the oldest message of its inbox: fingerprints, cursor and changes together. */
export function createDiffer(runtime: Runtime, ref: FeedRef): ActorStep {
  const { broker, config, clock } = runtime;
  const { network, feed } = ref;
  const { windowSeconds, heartbeatSeconds, evictAfterPolls } = config.pipeline;
  const keys = broker.keys(network);
  const cursorField = OFFSET.differCursor(feed);
  const outputFor = outputsOf(runtime, network, feedOrderOf(runtime, network).length);
  const actor = new Actor(
    broker.redis,
    { key: keys.offsets, field: cursorField },
    storedDiffer(runtime, ref, DIFFER_STAGES),
    (commit, fault, entryId) => noteSetAside(commit, runtime, { ...ref, step: 'journal', entryId }, fault),
  );
  const faults = new Faults();

  const timetablesOf = ({ timetableIds }: InboxEntry) =>
    timetableIds ? runtime.timetables.stillStored(timetableIds) : runtime.timetables.inUse(network);

  async function commitEntry(entry: InboxEntry, cursor: string | null, storedShards: string | null): Promise<void> {
    const { message, receivedAtMs, encoded, blob } = entry;
    const shards = Number(storedShards ?? config.pipeline.shards);
    const commit = new Commit()
      .expect(keys.offsets, OFFSET.shardCount, storedShards)
      .expect(keys.offsets, OFFSET.nextShardCount, null);
    const output = outputFor(commit);
    const changeCounts = { snapshot: 0, update: 0, end: 0 };

    const take = (state: FeedState, timetables: Timetable[]) => {
      const begun = DIFFER_STAGES.map((stage) => stage.begin(state, { feed, entry, published: state, output }));
      const diffs = diffMessage(state, message, { heartbeatSeconds, evictAfterPolls, shards, timetables });
      for (const end of begun) end(diffs);
      for (const { type, time, freshSeconds, batches, outcomes, changeCount, findings } of diffs) {
        changeCounts[type] += changeCount;
        commit.add('HSETNX', keys.offsets, OFFSET.shardCount, shards);
        appendChanges(
          commit,
          keys,
          { feed, type, time, freshSeconds, windowSeconds, receivedAtMs, trace: currentTraceParent() },
          batches,
        );
        countOutcomes(commit, keys, feed, outcomes);
        if (type === 'snapshot') writeFindings(commit, keys, feed, findings);
      }
      if (message.type === 'end' && message.retire) commit.add('HSET', keys.offsets, OFFSET.retiredAt(feed), entry.id);
      if (message.type === 'end' && !message.retire) commit.add('HSET', keys.offsets, OFFSET.hasEnded(feed), 1);
      else commit.add('HDEL', keys.offsets, OFFSET.hasEnded(feed));
      consumeInbox(commit, keys, feed, entry);
      writeDifferStatus(commit, keys, feed, state, Math.max(0, clock() - receivedAtMs));
      return {
        note: { heartbeatSeconds, evictAfterPolls, timetableIds: timetables.map(({ id }) => id) },
        ...(blob ? { parts: [], blob: { key: blob, bytes: encoded.length } } : { parts: [encoded] }),
        share: message.type === 'end' ? 1 : formatOf(message).shareOfEntities,
        isLast: message.type === 'end',
      };
    };
    const isCommitted = await actor.advance({ from: cursor, to: entry.id }, commit, async (state) => {
      const timetables = needsTimetables(state, message) ? await timetablesOf(entry) : [];
      return onInput(() => take(state, timetables));
    });
    if (!isCommitted) return;

    await output.committed();
    const changeCount = changeCounts.snapshot + changeCounts.update + changeCounts.end;
    const isBusy = changeCounts.update >= BUSY.changes;
    await broker.nudge(
      'aggregate',
      range(shards).map((shard) => ({ network, shard })),
      { shareJob: isBusy || changeCount < SHARED_JOB_CHANGES, afterMs: isBusy ? BUSY.gatherMs : 0 },
    );
  }

  /** Moves the cursor past a message, and leaves the state as it was. */
  async function setAside(raw: RawInboxEntry, cursor: string | null, fault: StepFault): Promise<void> {
    const commit = new Commit();
    await actor.advance({ from: cursor, to: raw.id }, commit, async () => {
      consumeInbox(commit, keys, feed, raw);
      noteSetAside(commit, runtime, { ...ref, step: 'diff', entryId: raw.id }, fault);
      const blob = raw.blob ? { key: raw.blob, bytes: 0 } : undefined;
      return { note: config.pipeline, parts: [], blob, isLast: true };
    });
  }

  async function giveWay(): Promise<'idle'> {
    await broker.nudge('diff', [ref], { afterMs: GIVE_WAY_MS });
    return 'idle';
  }

  return async () => {
    const offsets = await Offsets.readOwn(broker, network, [
      cursorField,
      OFFSET.inboxEntries(feed),
      OFFSET.differTime(feed),
    ]);
    if (offsets.text(OFFSET.nextShardCount)) return 'idle';
    const hasWork = offsets.count(OFFSET.inboxEntries(feed)) > 0;
    if (hasWork && (await isAhead(runtime, ref, offsets, MAX_LEAD_SECONDS))) return giveWay();
    const [raw] = hasWork ? await peekRawInbox(broker, ref) : [];
    if (!raw) return 'idle';
    const [cursor, storedShards] = [offsets.text(cursorField), offsets.text(OFFSET.shardCount)];
    const fault = faults.final(raw.id);
    if (fault) return setAside(raw, cursor, fault).then(() => 'more' as const);
    try {
      const entry = await onInput(() => decodeInboxEntry(raw));
      // A feed's end settles all that its positions were waiting for.
      if (entry.message.type === 'end' && (await isAhead(runtime, ref, offsets, 0))) return await giveWay();
      await inSpan('diff', { ...ref, parent: entry.trace }, () => commitEntry(entry, cursor, storedShards));
    } catch (error) {
      faults.count(raw.id, error);
    }
    release(raw.encoded);
    return 'more';
  };
}
