import type { FeedHealth } from '@linepulse/pipeline';

/** A bad poll between good ones is not reported, and neither is the moment after a restart when every feed looks stale. */
const HOLD_MS = 30_000;

export interface FeedWatch {
  /** What the receiver was last told. A feed that it has heard nothing of counts as working. */
  hasFailed: boolean;
  /** Since when health has said otherwise. */
  differsSinceMs: number | null;
}

/** Updates `watches`, and gives the feeds that have now failed or recovered. */
export function watchFeeds(watches: Map<string, FeedWatch>, feeds: FeedHealth[], nowMs: number): FeedHealth[] {
  return feeds.filter(({ id, state }) => {
    const { hasFailed = false, differsSinceMs = null } = watches.get(id) ?? {};
    const differs = state !== 'starting' && (state !== 'ok') !== hasFailed;
    const sinceMs = differs ? (differsSinceMs ?? nowMs) : null;
    const hasChanged = sinceMs !== null && nowMs - sinceMs >= HOLD_MS;
    watches.set(id, { hasFailed: hasFailed !== hasChanged, differsSinceMs: hasChanged ? null : sinceMs });
    return hasChanged;
  });
}
