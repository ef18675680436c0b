import type { Explanation } from './facts.ts';

/** In the order in which one hides another. */
export const UNHEALTHY_STATES = ['paused', 'failing', 'blocked', 'stale', 'degraded'] as const;
export const FEED_STATES = ['starting', 'ok', ...UNHEALTHY_STATES] as const;
export type FeedState = (typeof FEED_STATES)[number];

export const CAUSES = ['feed', 'timetable', 'installation'] as const;

export interface Problem extends Explanation {
  /** Where to mend it. */
  cause: (typeof CAUSES)[number];
  /** Null for one that concerns the whole network. */
  feed: string | null;
  /** What it makes of the feeds that it concerns. Null for a warning, which leaves them healthy. */
  state: (typeof UNHEALTHY_STATES)[number] | null;
  sinceMs: number | null;
}

/** Takes the advice off a finding's message, which ends with it. */
export function explanationOf({ code, message }: { code: string; message: string }): Explanation {
  const end = message.lastIndexOf('. ');
  return end < 0
    ? { code, message, advice: null }
    : { code, message: message.slice(0, end + 1), advice: message.slice(end + 2) };
}
