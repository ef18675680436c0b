import {
  inFeedOrder,
  isSilent,
  isWhole,
  listPendingWindows,
  markStored,
  Offsets,
  type PendingWindow,
  type Runtime,
  readPendingSamples,
  timeZoneOf,
} from '@linepulse/pipeline';
import { feedWindowsOf, storeWindow } from '@linepulse/statistics/windows';

// How long a window's samples outlast its storing, for a feed that is silent or behind and may yet add to it.
const KEEP_FOR_LATE_FEEDS_MS = 3_600_000;

interface DueWindow {
  /** Every feed's part of it. */
  feeds: PendingWindow[];
  /** The feeds whose part is closed, or has gone silent, each with its `touched` mark as it was then. */
  settled: Map<string, string>;
  /** Whether a feed may still add to it, and so take a trip from a feed listed after it. */
  isKept: boolean;
}

/** The windows that the writer has something to do for, oldest first. */
export async function dueWindows(runtime: Runtime, network: string): Promise<DueWindow[]> {
  const { broker, config, clock } = runtime;
  const { windowSeconds } = config.pipeline;
  const pending = await listPendingWindows(broker, network);
  const offsets = await Offsets.read(broker, network);
  const isSettled = (window: PendingWindow) =>
    isWhole(window, offsets) || isSilent(window, offsets, clock(), windowSeconds);
  const oldestActive = pending.find((window) => !isSettled(window))?.start ?? Number.POSITIVE_INFINITY;
  const oldestOpen = pending.find((window) => !isWhole(window, offsets))?.start ?? Number.POSITIVE_INFINITY;

  return [...new Set(pending.map(({ start }) => start))].flatMap((start) => {
    const feeds = pending.filter((window) => window.start === start);
    const settled = feeds.filter(isSettled);
    const waitedMs = clock() - Math.min(...settled.map(({ touchedAtMs }) => touchedAtMs));
    // Feeds close a window within a poll of one another. One whose clock is far behind is not waited for for ever.
    const isAwaited = oldestActive <= start && waitedMs < 2 * windowSeconds * 1000;
    const isKept = isAwaited || (oldestOpen <= start && waitedMs < KEEP_FOR_LATE_FEEDS_MS);
    const hasWork = isAwaited
      ? waitedMs >= Math.min(60, windowSeconds) * 1000 && settled.some(({ isStored }) => !isStored)
      : settled.some((window) => !window.isStored || (!isKept && isWhole(window, offsets)));
    return hasWork ? { feeds, settled: new Map(settled.map(({ feed, touched }) => [feed, touched])), isKept } : [];
  });
}

/**
 * Merges the shards' samples of each due window into histograms, stores them, and only then lets the samples go.
 *
 * @returns whether any was due
 */
export async function writeWindows(runtime: Runtime, network: string): Promise<boolean> {
  const { broker, db, config, clock } = runtime;
  const due = await dueWindows(runtime, network);
  for (const { feeds, settled, isKept } of due) {
    const parts = inFeedOrder(runtime, network, await readPendingSamples(broker, network, feeds));
    // A silent feed may have spoken since the first look, and only some shards may have heard it yet.
    const done = parts.filter(({ feed, isWhole, touched }) => isWhole || settled.get(feed) === touched);
    // New samples in one feed can take a trip from those listed after it, so they are stored again too.
    const firstChanged = parts.findIndex(({ snapshots, storedSnapshots }) => snapshots !== storedSnapshots);
    if (firstChanged >= 0 && config.retention.windowsSeconds > 0) {
      const destination = { network, timeZone: await timeZoneOf(runtime, network), nowMs: clock() };
      let snapshotsAhead = 0;
      for (const [index, window] of feedWindowsOf(parts.map((part) => ({ ...part, partial: false }))).entries()) {
        if (!done.some(({ feed }) => feed === window.feed)) continue;
        if (index >= firstChanged) await storeWindow(db, window, { ...destination, snapshotsAhead });
        snapshotsAhead += window.snapshots;
      }
    }
    await markStored(broker, network, done, !isKept);
  }
  return due.length > 0;
}
