import { type FeedReview, MINUTE, MOVING_KINDS, type MovingKind } from '@linepulse/model';

const GAPS_KEPT = 10;
/** A longer gap was an outage or a night, and says nothing of the feed's pace. */
const LONGEST_USUAL_GAP_MS = 10 * MINUTE * 1000;

/** How a feed's trips, or its vehicles, last changed. */
export interface KindFlow {
  digest: number;
  changedAtMs: number;
  /** How many were under way then, and what share of the planned trips the feed named. */
  active: number;
  plannedShare: number | null;
  /** Between the latest changes. */
  gapsMs: number[];
}

/** What a feed's snapshots have shown over time. It survives JSON. */
export interface Flow extends Partial<Record<MovingKind, KindFlow>> {
  startedAtMs: number;
  /** By code, for the findings of the last snapshot. */
  foundSinceMs: Record<string, number>;
}

export function followFlow(before: Flow | null, review: FeedReview, receivedAtMs: number): Flow {
  const since = review.findings.map(({ code }) => [code, before?.foundSinceMs[code] ?? receivedAtMs]);
  const flow: Flow = { startedAtMs: receivedAtMs, ...before, foundSinceMs: Object.fromEntries(since) };
  for (const kind of MOVING_KINDS) {
    const [content, last] = [review.content?.[kind], before?.[kind]];
    if (!content?.count || content.digest === last?.digest) continue;
    const gapMs = last ? receivedAtMs - last.changedAtMs : Number.POSITIVE_INFINITY;
    const gapsMs = [gapMs, ...(last?.gapsMs ?? [])].filter((ms) => ms <= LONGEST_USUAL_GAP_MS).slice(0, GAPS_KEPT);
    const { digest, active } = content;
    flow[kind] = { digest, changedAtMs: receivedAtMs, active, plannedShare: review.plannedShare, gapsMs };
  }
  return flow;
}

/** The second longest of the latest gaps, so that one outage does not count. Zero until there is one. */
export function usualGapMs(flow: KindFlow | undefined): number {
  const [longest = 0, second = longest] = (flow?.gapsMs ?? []).toSorted((a, b) => b - a);
  return second;
}
