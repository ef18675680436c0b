import { Commit } from '@linepulse/engine';
import {
  type Backlog,
  feedOrderOf,
  OFFSET,
  outboxOf,
  readDifferStatus,
  timeZoneOf,
  type Writer,
} from '@linepulse/pipeline';
import type { FeedSamples } from './core/feed-window.ts';
import { gatherWindows } from './gathering.ts';
import { isSilent, isWhole, type PendingWindow, pendingWindows, readSamples } from './pending.ts';
import { storeCountedTrips, withStoredParts } from './store/counted-trips.ts';
import { storeParts } from './store/write.ts';

/** How long a stored window's samples wait in Redis for a feed that is silent or behind. Then they wait in the database. */
const KEEP_FOR_LATE_FEEDS_MS = 3_600_000;

interface DueWindow {
  /** Every feed's part of it. */
  feeds: PendingWindow[];
  /** The feeds whose part is closed, or has gone silent, each with its version as it was then. */
  settled: Map<string, string>;
  /** The feeds that may still add to it, and so take a trip from a feed listed after them. */
  expected: string[];
  /** Whether its samples stay in Redis for them. */
  isKept: boolean;
}

/** Feeds close a window within a poll of one another. One whose clock is far behind is not waited for for ever. */
function waitsOf({ runtime }: Backlog) {
  const windowMs = runtime.config.pipeline.windowSeconds * 1000;
  return {
    silence: windowMs,
    toStore: Math.min(60_000, windowMs),
    forOthers: 2 * windowMs,
    kept: KEEP_FOR_LATE_FEEDS_MS,
  };
}

/** The windows that the writer has something to do for, oldest first. */
function dueWindows(backlog: Backlog): DueWindow[] {
  const { runtime, network, offsets } = backlog;
  const [pending, waitsMs] = [pendingWindows(backlog.batches), waitsOf(backlog)];
  const isSettled = (window: PendingWindow) => isWhole(window, offsets) || isSilent(window, offsets, runtime);
  const oldestActive = pending.find((window) => !isSettled(window))?.start ?? Number.POSITIVE_INFINITY;
  const open = pending.filter((window) => !isWhole(window, offsets));
  // A feed has a window open from its first snapshot to its end.
  const begun = new Set(pending.map(({ feed }) => feed));
  const hasYetToBegin = (feed: string) => !begun.has(feed) && offsets.text(OFFSET.hasEnded(feed)) === null;
  const toCome = feedOrderOf(runtime, network).filter(hasYetToBegin);

  return [...new Set(pending.map(({ start }) => start))].flatMap((start) => {
    const feeds = pending.filter((window) => window.start === start);
    const settled = feeds.filter(isSettled);
    const waitedMs = runtime.clock() - Math.min(...settled.map(({ touchedAtMs }) => touchedAtMs));
    const isAwaited = oldestActive <= start && waitedMs < waitsMs.forOthers;
    const expected = [...toCome, ...open.filter((window) => window.start <= start).map(({ feed }) => feed)];
    const isKept = isAwaited || (expected.length > 0 && waitedMs < waitsMs.kept);
    const hasWork = isAwaited
      ? waitedMs >= waitsMs.toStore && settled.some(({ isStored }) => !isStored)
      : settled.some((window) => !window.isStored || (!isKept && isWhole(window, offsets)));
    const versions = new Map(settled.map(({ feed, version }) => [feed, version]));
    return hasWork ? { feeds, settled: versions, expected, isKept } : [];
  });
}

/** A feed of alerts may be silent for days, and has no trips to take. */
async function mayGiveDelays({ broker }: Backlog['runtime'], network: string, feeds: string[]): Promise<boolean> {
  const statuses = await Promise.all(feeds.map((feed) => readDifferStatus(broker, { network, feed })));
  return statuses.some(({ keys }) => keys.alert === 0 || keys.trip + keys.vehicle > 0);
}

/** Merges the shards' samples of a window into histograms, stores them, and only then lets the samples go. */
async function writeWindow({ runtime, network }: Backlog, due: DueWindow): Promise<void> {
  const { feeds, settled, expected, isKept } = due;
  const { broker, db, config, clock } = runtime;
  const hasSeveralFeeds = feedOrderOf(runtime, network).length > 1;
  const read = await readSamples(runtime, network, feeds);
  const parts = hasSeveralFeeds ? await withStoredParts(runtime, network, read) : read;
  // A silent feed may have spoken since the first look, and only some shards may have heard it yet.
  const done = read.filter(({ feed, isWhole, version }) => isWhole || settled.get(feed) === version);
  const undone = new Set(read.filter((part) => !done.includes(part)).map(({ feed }) => feed));
  const isDone = ({ feed }: FeedSamples) => !undone.has(feed);
  // New samples in one feed can take a trip from those listed after it, so they are stored again too.
  const stored = new Map(read.map(({ feed, storedSnapshots }) => [feed, storedSnapshots]));
  const isChanged = ({ feed, snapshots }: FeedSamples) => stored.has(feed) && stored.get(feed) !== snapshots;
  if (parts.some(isChanged) && config.retention.windowsSeconds > 0) {
    const destination = { network, timeZone: await timeZoneOf(runtime, network), nowMs: clock() };
    await storeParts(db, parts, destination, { isDone, isChanged });
  }
  if (hasSeveralFeeds && !isKept) {
    await storeCountedTrips(db, network, parts, await mayGiveDelays(runtime, network, expected));
  }
  // All go in one step: a part left behind would be stored again with the trips that another had taken from it.
  const [outbox, commit] = [outboxOf(broker, network), new Commit()];
  for (const part of done) {
    outbox.expectUnchanged(commit, part);
    if (!isKept && part.isWhole) outbox.drop(commit, part, part.loads);
    else outbox.mark(commit, part, 'stored', `${part.snapshots} ${part.version}`);
  }
  if (done.length > 0) await commit.run(broker.redis);
}

export const windowWriter: Writer = {
  dueAtMs(backlog) {
    if (dueWindows(backlog).length > 0) return 0;
    // Until a shard has more to say, only the end of one of these waits can make a window due.
    const { silence, ...others } = waitsOf(backlog);
    return pendingWindows(backlog.batches)
      .flatMap(({ touchedAtMs, closedAt }) => {
        const isOver = closedAt !== null || touchedAtMs + silence <= backlog.runtime.clock();
        return (isOver ? Object.values(others) : [silence]).map((waitMs) => touchedAtMs + waitMs);
      })
      .reduce(
        (first, atMs) => (atMs > backlog.runtime.clock() && atMs < first ? atMs : first),
        Number.POSITIVE_INFINITY,
      );
  },
  async write(backlog) {
    for (const due of dueWindows(backlog)) await writeWindow(backlog, due);
  },
  gather: gatherWindows,
};
