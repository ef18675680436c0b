import type { Tables } from '@linepulse/base';
import {
  Actor,
  type ActorStep,
  Commit,
  Faults,
  MAX_TRIES,
  onInput,
  StoredState,
  type StreamEntry,
} from '@linepulse/engine';
import {
  consumeChanges,
  decodeChanges,
  decodeIfSound,
  feedOrderOf,
  networkOf,
  noteSetAside,
  OFFSET,
  Offsets,
  outputsOf,
  type Runtime,
  readShardChanges,
  type ShardRef,
  type ShardStage,
  type ShardStep,
  type StepContext,
  tablesOf,
  withoutChanges,
  zoneOf,
} from '@linepulse/pipeline';
import { SHARD_STAGES } from '@linepulse/statistics';
import { inSpan } from '@linepulse/telemetry';

interface ShardNote extends Omit<StepContext, 'inUse'> {
  entryIds: string[];
  timetableIds: string[];
}

/** A header and a batch. */
const PARTS_PER_ENTRY = 2;
/** Most of a shard's state is what earlier snapshots predicted, which one more leaves as it is. */
const SHARE_OF_ONE_ENTRY = 0.5;

/** Entries are decoded one at a time, so that each is soon garbage. */
async function applyEntries(
  stages: ShardStage[],
  state: Tables,
  entries: StreamEntry[],
  step: ShardStep,
  isTraced = true,
) {
  const { network, shard } = step;
  const begun = stages.map((stage) => stage.begin(state, step));
  for (const encoded of entries) {
    const entry = decodeChanges(encoded);
    const apply = async () => {
      for (const stage of begun) await stage.take(entry);
    };
    const span = { network, feed: entry.feed, parent: entry.trace, attributes: { 'linepulse.shard': shard } };
    await (isTraced ? inSpan('aggregate', span, apply) : apply());
  }
  for (const stage of begun) stage.end?.();
}

/** A step is repeated by taking it again, with an output that goes nowhere. */
export function storedShard(runtime: Runtime, ref: ShardRef) {
  const keys = runtime.broker.keys(ref.network);
  const stages = SHARD_STAGES.filter(({ journaled }) => journaled.length > 0);
  return new StoredState<Tables, ShardNote>(
    () => tablesOf(SHARD_STAGES),
    (table) => keys.shardTable(ref.shard, table),
    {
      key: keys.named(`shard:${ref.shard}:journal`),
      covers: stages.flatMap(({ journaled }) => journaled),
      async redo(state, { note: { entryIds, timetableIds, ...context }, parts }) {
        const entries = entryIds.map((id, index) => ({
          id,
          values: parts.slice(PARTS_PER_ENTRY * index, PARTS_PER_ENTRY * (index + 1)),
        }));
        const inUse = await runtime.timetables.stillStored(timetableIds);
        const output = { commit: new Commit(), keys, send() {} };
        await applyEntries(stages, state, entries, { ...ref, ...context, inUse, runtime, output }, false);
      },
    },
  );
}

/** One shard of a network. Each step commits its next few change entries: state, cursor and finished rows together. */
export function createShard(runtime: Runtime, ref: ShardRef): ActorStep {
  const { broker } = runtime;
  const { network, shard } = ref;
  const keys = broker.keys(network);
  const cursorField = OFFSET.shardCursor(shard);
  const outputFor = outputsOf(runtime, network, feedOrderOf(runtime, network).length);
  const newActor = () =>
    new Actor(
      broker.redis,
      { key: keys.offsets, field: cursorField },
      storedShard(runtime, ref),
      (commit, fault, entryId) =>
        noteSetAside(commit, runtime, { network, feed: null, step: 'journal', entryId }, fault),
    );
  const faults = new Faults();
  let held = { shardCount: 0, actor: newActor() };

  return async () => {
    const offsets = await Offsets.readOwn(broker, network, [cursorField, OFFSET.unreadEntries(shard)]);
    if (!offsets.shardsWithWork.includes(shard)) return 'idle';
    // A new shard count deals the state out again without moving the cursors.
    const { shardCount } = offsets;
    if (shardCount !== held.shardCount) held = { shardCount, actor: newActor() };

    const cursor = offsets.text(cursorField);
    const unread = await readShardChanges(broker, ref, cursor);
    const [first] = unread;
    if (!first) return 'idle';
    // After a fault it takes one entry, so that only the entry at fault is set aside.
    const faultCount = faults.of(first.id).length;
    const entries = faultCount > 0 ? [first] : unread;
    const last = entries.at(-1) ?? first;
    const fault = faults.final(first.id);
    // The header of an entry that is set aside keeps the shard's windows in step with the others', if it can be taken.
    const taken = !fault ? entries : faultCount === MAX_TRIES ? [withoutChanges(first)] : [];

    const commit = new Commit().expect(keys.offsets, OFFSET.shardCount, String(shardCount));
    const output = outputFor(commit);
    const inUse = await runtime.timetables.inUse(network);
    const context = {
      timeZone: zoneOf(inUse[0], networkOf(runtime, network)),
      feedOrder: feedOrderOf(runtime, network),
    };
    const advancing = held.actor.advance({ from: cursor, to: last.id }, commit, async (state) => {
      const step = { ...ref, ...context, inUse, runtime, output, isSetAside: !!fault };
      if (fault) {
        const feed = decodeIfSound(withoutChanges(first))?.feed ?? null;
        for (const id of feed === null ? offsets.feeds : [feed]) {
          for (const stage of SHARD_STAGES) stage.forget?.(state, id, step);
        }
        noteSetAside(commit, runtime, { network, feed, step: 'aggregate', entryId: first.id }, fault);
      }
      if (taken.length > 0) await onInput(() => applyEntries(SHARD_STAGES, state, taken, step));
      consumeChanges(commit, keys, shard, entries);
      const note = { ...context, entryIds: entries.map(({ id }) => id), timetableIds: inUse.map(({ id }) => id) };
      return {
        note,
        parts: entries.flatMap(({ values }) => values),
        share: entries.length === 1 ? SHARE_OF_ONE_ENTRY : 1,
        isLast: !!fault,
      };
    });
    if (!(await advancing.catch((error) => faults.count(first.id, error)))) return 'more';
    await output.committed();
    // What has come since the step began has a job of its own.
    return entries.length < offsets.count(OFFSET.unreadEntries(shard)) ? 'more' : 'done';
  };
}
