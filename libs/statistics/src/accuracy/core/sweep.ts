import { floorTo, HOUR, MINUTE, type Publication, shardRecordKey } from '@linepulse/model';
import { Coverage, type Stretch, watch } from '@linepulse/observing';
import { MAX_OPEN_SECONDS } from './gather.ts';
import type { AccuracyState, OpenTrip } from './state.ts';

const SWEEP_SECONDS = 5 * MINUTE;
/** One feed may hold the truth of another's predictions, so trips wait for a feed that is up to this far behind. */
const PATIENCE_SECONDS = 30 * MINUTE;
const SWEEP_KEY = shardRecordKey(null, '');

/** How far a network's trips have been scored, and what its feeds have watched since that was last said. */
export interface Progress {
  until: number;
  /** Whether every feed has ended, so that no trip is left open. */
  isEnd: boolean;
  watched: { feed: string; stretch: Stretch }[];
}

export interface Sweep {
  progress: Progress;
  over: OpenTrip[];
  /** By feed. */
  watched: Map<string, Coverage>;
}

function noteFeed({ accuracyFeeds, accuracyBeats }: AccuracyState, feed: string, publication: Publication): void {
  const key = shardRecordKey(null, feed);
  const known = accuracyFeeds.get(key);
  const stretch = watch({ lastBeats: accuracyBeats }, feed, publication);
  if (!stretch) {
    if (known) accuracyFeeds.set(key, { ...known, hasEnded: true });
    return;
  }
  const recent = known?.watched.filter(([, until]) => until > publication.time - MAX_OPEN_SECONDS - HOUR) ?? [];
  const { stretches } = new Coverage([...recent, stretch]);
  accuracyFeeds.set(key, { feed, time: publication.time, hasEnded: false, watched: stretches });
}

function takeOver({ openTrips }: AccuracyState, until: number): OpenTrip[] {
  const over: OpenTrip[] = [];
  const isOver = ({ dueAt }: OpenTrip) => dueAt <= until;
  for (const [key, runs] of openTrips) {
    if (!runs.some(isOver)) continue;
    over.push(...runs.filter(isOver));
    if (runs.every(isOver)) openTrips.delete(key);
    else
      openTrips.set(
        key,
        runs.filter((open) => !isOver(open)),
      );
  }
  return over;
}

/** Moves a feed's clock on. Every few minutes, and when the last feed ends, it takes out the trips that are over. */
export function sweep(state: AccuracyState, feed: string, publication: Publication): Sweep | null {
  if (publication.type === 'update') return null;
  noteFeed(state, feed, publication);
  const feeds = Array.from(state.accuracyFeeds, ([, clock]) => clock);
  if (feeds.length === 0) return null;
  const newest = Math.max(...feeds.map(({ time }) => time));
  const live = feeds.filter(({ hasEnded }) => !hasEnded).map(({ time }) => time);
  const isEnd = live.length === 0;
  const passed = Math.max(Math.min(...live), Math.max(...live) - PATIENCE_SECONDS);
  const until = isEnd ? newest : floorTo(passed, SWEEP_SECONDS);
  const last = state.accuracySweep.get(SWEEP_KEY) ?? 0;
  if (!isEnd && until <= last) return null;

  const watched = feeds.flatMap((clock) =>
    clock.watched
      .filter(([, end]) => end >= last - PATIENCE_SECONDS)
      .map(([start, end]) => ({
        feed: clock.feed,
        stretch: [Math.max(start, last - PATIENCE_SECONDS), end] as Stretch,
      })),
  );
  if (isEnd) for (const [key] of state.accuracyFeeds) state.accuracyFeeds.delete(key);
  if (isEnd) state.accuracySweep.delete(SWEEP_KEY);
  else state.accuracySweep.set(SWEEP_KEY, until);
  return {
    progress: { until, isEnd, watched },
    over: takeOver(state, isEnd ? Number.POSITIVE_INFINITY : until),
    watched: new Map(feeds.map((clock) => [clock.feed, new Coverage(clock.watched)])),
  };
}
