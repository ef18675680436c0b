import { at, range } from '@linepulse/base';
import { DAY, floorTo, HOUR, MINUTE } from '@linepulse/model';
import { RELEARN_EVERY_SECONDS } from '@linepulse/tracking';
import type { Body, ImportedFeed } from '../body.ts';

/** A span begins this long after vehicles' speeds are learnt anew, by when nothing from before bears on a visit. */
const SETTLE_SECONDS = HOUR;
/**
 * After this much, the cores stand as in an unbroken run. It takes in all the time in which speeds are learnt anew, and
 * most trips whole, as their predictions are scored only once they are over.
 */
const WARM_UP_SECONDS = 3 * HOUR;
/** An HFP feed takes its last snapshots of a span from the messages after it. */
export const RUN_OUT_SECONDS = 2 * MINUTE;
const LONGEST_SPAN_SECONDS = DAY;

/** One thread's work: it plays all these bodies, and keeps the rows from `from` up to `to`. */
export interface Span {
  from: number;
  to: number;
  bodies: (Body & { feed: string })[];
}

/** The index of the first body at or after a time. */
function indexAt(bodies: Body[], time: number): number {
  let [low, high] = [0, bodies.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (at(bodies, middle).time < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Cuts the time on whole hours, where windows end too, into spans of about equal work and as many for each thread. */
export function cutIntoSpans(feeds: ImportedFeed[], threads: number): Pick<Span, 'from' | 'to'>[] {
  const bytesByBlock = new Map<number, number>();
  for (const { time, place } of feeds.flatMap(({ bodies }) => bodies)) {
    const start = floorTo(time - SETTLE_SECONDS, RELEARN_EVERY_SECONDS) + SETTLE_SECONDS;
    bytesByBlock.set(start, (bytesByBlock.get(start) ?? 0) + place.length);
  }
  const count = threads * Math.ceil((bytesByBlock.size * RELEARN_EVERY_SECONDS) / LONGEST_SPAN_SECONDS / threads);
  const share = [...bytesByBlock.values()].reduce((sum, bytes) => sum + bytes, 0) / count;
  const cuts = [Number.NEGATIVE_INFINITY];
  let before = 0;
  for (const [start, bytes] of [...bytesByBlock].sort(([a], [b]) => a - b)) {
    if (before > 0 && before + bytes / 2 > share * cuts.length) cuts.push(start);
    before += bytes;
  }
  return range(cuts.length).map((index) => ({
    from: at(cuts, index),
    to: cuts[index + 1] ?? Number.POSITIVE_INFINITY,
  }));
}

/** Each feed warms up on its own last bodies, however long ago: what ends a silence also ends what came before it. */
export function spanOf(feeds: ImportedFeed[], { from, to }: Pick<Span, 'from' | 'to'>): Span {
  const played = feeds.flatMap(({ id, bodies }) => {
    const [first, end] = [indexAt(bodies, from), indexAt(bodies, to + RUN_OUT_SECONDS)];
    const lastBefore = bodies[first - 1]?.time ?? from;
    const isSilent = first === end && lastBefore < from - WARM_UP_SECONDS && Number.isFinite(to);
    const start = indexAt(bodies, lastBefore - WARM_UP_SECONDS);
    return isSilent ? [] : bodies.slice(start, end).map((body) => ({ ...body, feed: id }));
  });
  return { from, to, bodies: played.sort((a, b) => a.time - b.time) };
}
