import { setTimeout as sleep } from 'node:timers/promises';
import { Commit } from '@linepulse/engine';
import { toSeconds } from '@linepulse/model';
import {
  appendToInbox,
  countPoll,
  keepLatestBody,
  OFFSET,
  Offsets,
  outboxOf,
  type Runtime,
  writeSourceStatus,
} from '@linepulse/pipeline';
import { inSpan } from '@linepulse/telemetry';
import type { Receipt, Recording } from '../recordings/recording.ts';
import { inTimeOrder } from './in-time-order.ts';

const MAX_UNREAD_ENTRIES = 8;
const CHECK_EVERY_MS = 4;
/** At any speed, a hole in a recording is not sat through for longer than this. */
const MAX_PAUSE_MS = 60_000;
/** Workers that take this long over one step have failed, and have logged why. */
const STUCK_AFTER_MS = 180_000;

export interface Playing {
  runtime: Runtime;
  network: string;
  signal: AbortSignal;
  /** Whether an API shows the replay, and so needs the bodies for its departures. */
  isShown?: boolean;
  /** Those of the last receipt, which the feeds end with. */
  lastTimetableIds?: string[] | undefined;
  /** Awaited after each receipt, so that a slow reader of the results slows the replay. */
  afterReceipt?(): Promise<void>;
}

/**
 * Stands in for a network's sources, and hands their recordings to the real differs.
 *
 * @param speed times faster than life; without it, as fast as the workers go
 * @returns the time of the last receipt, in seconds
 */
export async function play(playing: Playing, recordings: readonly Recording[], speed?: number): Promise<number> {
  let previous: { timeMs: number; dueAtMs: number } | undefined;
  for await (const receipt of inTimeOrder(recordings)) {
    const pauseMs = previous && speed ? Math.min((receipt.timeMs - previous.timeMs) / speed, MAX_PAUSE_MS) : 0;
    const dueAtMs = (previous?.dueAtMs ?? Date.now()) + pauseMs;
    if (dueAtMs > Date.now()) await sleep(dueAtMs - Date.now(), undefined, { signal: playing.signal });
    previous = { timeMs: receipt.timeMs, dueAtMs };
    await inSpan('replay', { network: playing.network, feed: receipt.feed, parent: null }, () =>
      deliver(playing, receipt),
    );
    await playing.afterReceipt?.();
  }
  return toSeconds(previous?.timeMs ?? 0);
}

async function deliver(playing: Playing, receipt: Receipt & { feed: string }): Promise<void> {
  const { network } = playing;
  const { broker, timetables, clock } = playing.runtime;
  const { feed, receivedAtMs, timetableIds } = receipt;
  playing.lastTimetableIds = timetableIds;
  const inUse = timetableIds ? Promise.all(timetableIds.map((id) => timetables.get(id))) : timetables.inUse(network);
  const { message, time, review } = receipt.read(await inUse);
  await makeRoom(playing);
  const commit = new Commit();
  writeSourceStatus(commit, broker.keys(network), feed, {
    ...review,
    snapshotTime: time,
    polledAtMs: clock(),
    acceptedAtMs: clock(),
  });
  if (playing.isShown && receipt.body) keepLatestBody(commit, broker.keys(network), feed, time, review, receipt.body());
  countPoll(commit, broker.keys(network), feed, 'accepted');
  await appendToInbox(broker, { network, feed }, { message, receivedAtMs, review, timetableIds }, commit);
}

/** One message at a time keeps the feeds in order on the change stream, and the backlog small. */
async function makeRoom(playing: Playing): Promise<void> {
  const { network, runtime } = playing;
  let isNudged = false;
  await until(playing, async (offsets) => {
    if (offsets.feedsWithWork.length > 0) return false;
    const behind = offsets.shards.filter((shard) => offsets.count(OFFSET.unreadEntries(shard)) > MAX_UNREAD_ENTRIES);
    // The shards of a busy HFP feed would let its changes gather.
    if (!isNudged)
      await runtime.broker.nudge(
        'aggregate',
        behind.map((shard) => ({ network, shard })),
      );
    isNudged = true;
    return behind.length === 0;
  });
}

/** Ends the feeds, which closes their last windows, and waits until every row is in the database. */
export async function finish(playing: Playing, recordings: readonly Recording[], time: number): Promise<void> {
  const { network } = playing;
  const { broker, clock } = playing.runtime;
  for (const { feed } of recordings) {
    await until(playing, (offsets) => offsets.feedsWithWork.length === 0);
    const message = { type: 'end', time, retire: false } as const;
    await appendToInbox(
      broker,
      { network, feed },
      { message, receivedAtMs: clock(), timetableIds: playing.lastTimetableIds },
    );
  }
  await until(playing, (offsets) => offsets.feedsWithWork.length + offsets.shardsWithWork.length === 0);
  await until(playing, async () => {
    if ((await outboxOf(broker, network).list()).length === 0) return true;
    await broker.nudge('write', [{ network, flush: 'flush' }]);
    return sleep(100, false);
  });
}

async function until(playing: Playing, holds: (offsets: Offsets) => boolean | Promise<boolean>): Promise<void> {
  const { runtime, network, signal } = playing;
  const deadlineMs = Date.now() + STUCK_AFTER_MS;
  signal.throwIfAborted();
  while (!(await holds(await Offsets.read(runtime.broker, network)))) {
    if (Date.now() > deadlineMs) throw new Error('The workers have stopped making progress');
    await sleep(CHECK_EVERY_MS, undefined, { signal });
  }
}
