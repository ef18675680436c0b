import { Commit } from '@linepulse/engine';
import { type Backlog, feedOrderOf, OFFSET, outboxOf, timeZoneOf, type Writer } from '@linepulse/pipeline';
import { gatherWindows } from './gathering.ts';
import { isSilent, isWhole, type PendingSamples, type PendingWindow, pendingWindows, readSamples } from './pending.ts';
import { storeCountedTrips, withoutCountedTrips } from './store/counted-trips.ts';
import { storeParts } from './store/write.ts';

/** How long a window's samples outlast its storing, for a feed that is silent or behind and may yet add to it. */
const KEEP_FOR_LATE_FEEDS_MS = 3_600_000;

interface DueWindow {
  /** Every feed's part of it. */
  feeds: PendingWindow[];
  /** The feeds whose part is closed, or has gone silent, each with its version as it was then. */
  settled: Map<string, string>;
  /** Whether a feed may still add to it, and so take a trip from a feed listed after it. */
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
  const oldestOpen = pending.find((window) => !isWhole(window, offsets))?.start ?? Number.POSITIVE_INFINITY;
  // A feed has a window open from its first snapshot to its end.
  const hasYetToBegin = (feed: string) =>
    offsets.text(OFFSET.hasEnded(feed)) === null && !pending.some((window) => window.feed === feed);
  const isAnyToCome = feedOrderOf(runtime, network).some(hasYetToBegin);

  return [...new Set(pending.map(({ start }) => start))].flatMap((start) => {
    const feeds = pending.filter((window) => window.start === start);
    const settled = feeds.filter(isSettled);
    const waitedMs = runtime.clock() - Math.min(...settled.map(({ touchedAtMs }) => touchedAtMs));
    const isAwaited = oldestActive <= start && waitedMs < waitsMs.forOthers;
    const isKept = isAwaited || ((isAnyToCome || oldestOpen <= start) && waitedMs < waitsMs.kept);
    const hasWork = isAwaited
      ? waitedMs >= waitsMs.toStore && settled.some(({ isStored }) => !isStored)
      : settled.some((window) => !window.isStored || (!isKept && isWhole(window, offsets)));
    return hasWork ? { feeds, settled: new Map(settled.map(({ feed, version }) => [feed, version])), isKept } : [];
  });
}

/** Merges the shards' samples of a window into histograms, stores them, and only then lets the samples go. */
async function writeWindow({ runtime, network }: Backlog, { feeds, settled, isKept }: DueWindow): Promise<void> {
  const { broker, db, config, clock } = runtime;
  const hasSeveralFeeds = feedOrderOf(runtime, network).length > 1;
  const read = await readSamples(runtime, network, feeds);
  const parts = hasSeveralFeeds ? await withoutCountedTrips(db, network, read) : read;
  // A silent feed may have spoken since the first look, and only some shards may have heard it yet.
  const done = parts.filter(({ feed, isWhole, version }) => isWhole || settled.get(feed) === version);
  // New samples in one feed can take a trip from those listed after it, so they are stored again too.
  const isChanged = ({ snapshots, storedSnapshots }: PendingSamples) => snapshots !== storedSnapshots;
  if (parts.some(isChanged) && config.retention.windowsSeconds > 0) {
    const destination = { network, timeZone: await timeZoneOf(runtime, network), nowMs: clock() };
    await storeParts(db, parts, destination, { isDone: (part) => done.includes(part), isChanged });
  }
  if (hasSeveralFeeds && !isKept) await storeCountedTrips(db, network, parts);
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
