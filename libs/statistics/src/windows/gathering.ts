import { getOrCreate } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import type { Destination, Gathering } from '@linepulse/pipeline';
import type { FeedSamples } from './core/feed-window.ts';
import { storeParts } from './store/write.ts';

/** An HFP feed takes its snapshots a little after their time. */
const LATE_SECONDS = MINUTE;

/** Holds a window's samples until every feed in it has closed it, and none can still begin it. */
export function gatherWindows({ runtime, network, timeZone, feedOrder }: Destination): Gathering<FeedSamples> {
  const windows = new Map<number, Map<string, FeedSamples>>();
  let latestStart = 0;
  return {
    add(samples) {
      if (runtime.config.retention.windowsSeconds === 0) return;
      latestStart = Math.max(latestStart, samples.start);
      const parts = getOrCreate(windows, samples.start, () => new Map<string, FeedSamples>());
      const runs = parts.get(samples.feed)?.runs ?? [];
      for (const run of samples.runs) runs.push(run);
      parts.set(samples.feed, { ...samples, runs });
    },
    async store(isEnd) {
      for (const [start, byFeed] of windows) {
        const parts = feedOrder.flatMap((feed) => byFeed.get(feed) ?? []);
        const isOver = parts.every(({ partial, seconds }) => !partial && start + seconds + LATE_SECONDS <= latestStart);
        if (!isOver && !isEnd) continue;
        windows.delete(start);
        const destination = { network, timeZone, nowMs: runtime.clock() };
        await storeParts(runtime.db, parts, destination, { isDone: ({ partial }) => !partial, isChanged: () => true });
      }
    },
  };
}
