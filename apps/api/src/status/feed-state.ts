import { sentenceOf } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import type { DifferStatus, SourceStatus } from '@linepulse/pipeline';

export const FEED_STATES = ['starting', 'ok', 'stale', 'failing', 'paused'] as const;

const MISSED_POLLS = 3;
const LEAST_STALE_SECONDS = 2 * MINUTE;

export interface FeedState {
  state: (typeof FEED_STATES)[number];
  summary: string;
}

/** Such a feed can rightly stay the same for days. */
export const holdsOnlyAlerts = ({ outcomes }: DifferStatus): boolean =>
  outcomes.every(({ entity, count }) => entity === 'alert' || count === 0);

export function feedStateOf(source: Partial<SourceStatus>, mayStayTheSame: boolean, nowMs: number): FeedState {
  const { paused, failures, lastError, acceptedAtMs, polledAtMs, nextPollAtMs, intervalSeconds = 0 } = source;
  const patienceMs = Math.max(MISSED_POLLS * intervalSeconds, LEAST_STALE_SECONDS) * 1000;
  const isOld = (ms: number | undefined) => ms !== undefined && nowMs - ms > patienceMs;
  if (paused) {
    const summary = 'Too much is waiting in Redis. Check that the differ, the aggregator and the database are running.';
    return { state: 'paused', summary };
  }
  if (failures && lastError) return { state: 'failing', summary: sentenceOf(lastError) };
  if (nextPollAtMs && isOld(polledAtMs) && isOld(nextPollAtMs)) {
    return { state: 'stale', summary: 'Nothing is polling this feed. Check that a fetcher is running.' };
  }
  if (acceptedAtMs === undefined) return { state: 'starting', summary: 'Waiting for the first data.' };
  if (isOld(acceptedAtMs) && !mayStayTheSame) {
    const minutes = Math.floor((nowMs - acceptedAtMs) / 1000 / MINUTE);
    return {
      state: 'stale',
      summary: `Nothing new for ${minutes} minutes. If service is running, tell the publisher.`,
    };
  }
  return { state: 'ok', summary: 'Data is arriving.' };
}
