import { hashText, Records } from '@linepulse/base';
import { isLive, MINUTE, type Publication, shardRecordKey } from '@linepulse/model';

/** From one instant to another, both included. */
export type Stretch = [since: number, until: number];

/** A silence up to the least is never an outage, and one beyond the most always is. Between them, the feed's pace decides. */
const SILENCE_SECONDS = { least: 3 * MINUTE, most: 15 * MINUTE };
const SILENT_BEATS = 3;

export const newWatchState = () => ({ lastBeats: new Records<{ time: number; gapSeconds: number }>() });
export type WatchState = ReturnType<typeof newWatchState>;

/** The time since a feed's last snapshot, unless that was an outage. */
export function watch({ lastBeats }: WatchState, feed: string, { type, time }: Publication): Stretch | null {
  const key = shardRecordKey(null, feed);
  if (type === 'end') lastBeats.delete(key);
  if (type !== 'snapshot') return null;
  const last = lastBeats.get(key) ?? { time, gapSeconds: 0 };
  const gapSeconds = time - last.time;
  lastBeats.set(key, { time, gapSeconds });
  const { least, most } = SILENCE_SECONDS;
  const isUnbroken = gapSeconds >= 0 && gapSeconds <= Math.max(least, Math.min(SILENT_BEATS * last.gapSeconds, most));
  return [isUnbroken ? last.time : time, time];
}

/** What a feed adds to the record of a local date: time that it was watched, and lines that it told of. */
export interface Watch {
  feed: string;
  date: string;
  stretch: Stretch | null;
  /** Set if the changes of that stretch were set aside, so that it was not watched after all. */
  isLost?: boolean;
  lineHashes: number[];
  /** When a line had a vehicle on no known trip. */
  unmatched?: LineStretch[];
}

export type LineStretch = [lineHash: number, since: number, until: number];

/** About as long as a vehicle may go without a fix. */
const UNMATCHED_MARGIN_SECONDS = 2 * MINUTE;

/** The lines on which a vehicle is on no known trip, so that any of their trips may be running unseen. */
export function unmatchedIn({ time, changes }: Publication): LineStretch[] {
  const lines = new Set<string>();
  for (const { entity, kind, value } of changes) {
    if (entity === 'vehicle' && !value.trip && value.line !== null && isLive(kind)) lines.add(value.line);
  }
  return [...lines].map((line) => [hashOfLine(line), time - UNMATCHED_MARGIN_SECONDS, time + UNMATCHED_MARGIN_SECONDS]);
}

/** Only membership is ever asked, and a number is safe to store whatever the id holds. */
export const hashOfLine = (line: string | null): number => hashText(line ?? '');

export interface FeedCoverage {
  stretches: Stretch[];
  lineHashes: ReadonlySet<number>;
  unmatched?: LineStretch[];
}

/** The time in which a trip would have been seen. */
export class Coverage {
  readonly stretches: Stretch[] = [];

  constructor(stretches: readonly Stretch[]) {
    for (const [since, until] of stretches.toSorted((a, b) => a[0] - b[0])) {
      const last = this.stretches.at(-1);
      if (last && since <= last[1]) last[1] = Math.max(last[1], until);
      else this.stretches.push([since, until]);
    }
  }

  /** A line is watched while a feed that carries it is. One that no feed has named may turn up in any feed of trips. */
  static ofLine(feeds: readonly FeedCoverage[], line: string | null): Coverage {
    const carriers = feeds.filter(({ lineHashes }) => lineHashes.has(hashOfLine(line)));
    const withTrips = feeds.filter(({ lineHashes }) => lineHashes.size > 0);
    const watching = [carriers, withTrips].find((some) => some.length > 0) ?? feeds;
    const hash = hashOfLine(line);
    return new Coverage(
      watching.flatMap(({ stretches, unmatched = [] }) => {
        const blind = unmatched.filter(([lineHash]) => lineHash === hash);
        return new Coverage(stretches).without(blind.map(([, since, until]) => [since, until])).stretches;
      }),
    );
  }

  without(holes: readonly Stretch[]): Coverage {
    let { stretches } = this;
    for (const [from, to] of holes) {
      stretches = stretches.flatMap(([since, until]): Stretch[] => {
        if (to <= since || from >= until) return [[since, until]];
        return (
          [
            [since, from],
            [to, until],
          ] as Stretch[]
        ).filter(([start, end]) => start < end);
      });
    }
    return new Coverage(stretches);
  }

  within(from: number, to: number): Stretch[] {
    return this.stretches
      .filter(([since, until]) => since <= to && until >= from)
      .map(([since, until]) => [Math.max(since, from), Math.min(until, to)]);
  }

  holds(since: number, until: number): boolean {
    for (const stretch of this.stretches) if (stretch[1] >= until) return stretch[0] <= since;
    return false;
  }
}
