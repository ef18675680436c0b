import { at, groupBy } from '@linepulse/base';
import { ENTITY_TYPES, type EntityType } from '@linepulse/model';

/** What a cheap look at one saved body gives. */
export interface Look {
  /** Its path in the folder or archive. */
  name: string;
  timeMs: number;
  /** None for a body with no entities. */
  holds: readonly EntityType[];
}

export interface SortedFeed<Body> {
  holds: EntityType[];
  /** In order of time. */
  bodies: Body[];
}

/** The names of two feeds that were recorded together take turns at least this often; `am` and `pm` do not. */
const MIN_SHARE_OF_TURNS = 0.05;
const MIN_TURNS = 3;

/**
 * Tells apart the feeds among bodies that were saved together. Kinds of entity that ever share a body are one feed's.
 * Names only part feeds that run side by side, and place the empty bodies.
 */
export function sortIntoFeeds<Body extends Look>(bodies: readonly Body[]): SortedFeed<Body>[] {
  const sorted = bodies.toSorted(inOrder);
  const series = [...groupBy(sorted, seriesOf).values()];
  const turns = sorted.filter((body, index) => index > 0 && seriesOf(body) !== seriesOf(at(sorted, index - 1))).length;
  // Random names each come once, and say nothing.
  const recur = series.length * 2 <= sorted.length;
  const runSideBySide = recur && turns >= Math.max(MIN_TURNS, series.length, sorted.length * MIN_SHARE_OF_TURNS);
  return (runSideBySide ? series : [sorted]).flatMap(byContent);
}

/** Of two bodies of one time, only the first is accepted, so that is the fuller. */
const inOrder = (a: Look, b: Look) => a.timeMs - b.timeMs || b.holds.length - a.holds.length;

/** A name without its numbers, and without what compressing it added. */
const seriesOf = ({ name }: Look) => name.replace(/\.gz$/i, '').replace(/[\P{L}]+/gu, ' ');

function byContent<Body extends Look>(bodies: Body[]): SortedFeed<Body>[] {
  let kinds: EntityType[][] = [];
  for (const { holds } of bodies.filter(({ holds }) => holds.length > 0)) {
    const joined = [...holds, ...kinds.filter((known) => overlap(known, holds)).flat()];
    kinds = [...kinds.filter((known) => !overlap(known, holds)), ENTITY_TYPES.filter((kind) => joined.includes(kind))];
  }
  if (kinds.length <= 1) return bodies.length > 0 ? [{ holds: kinds[0] ?? [], bodies }] : [];

  const feeds = ENTITY_TYPES.flatMap((first) => kinds.filter((holds) => holds[0] === first)).map((holds) => {
    const full = bodies.filter((body) => overlap(holds, body.holds));
    return { holds, bodies: full, series: new Set(full.map(seriesOf)), silenceAt: silenceOf(full) };
  });
  for (const empty of bodies.filter(({ holds }) => holds.length === 0)) {
    const named = feeds.filter(({ series }) => series.has(seriesOf(empty)));
    const likeliest = (named.length > 0 ? named : feeds)
      .map((feed) => ({ feed, silence: feed.silenceAt(empty.timeMs) }))
      .sort((a, b) => b.silence - a.silence);
    at(likeliest, 0).feed.bodies.push(empty);
  }
  return feeds.map(({ holds, bodies }) => ({ holds, bodies: bodies.sort(inOrder) }));
}

const overlap = (one: readonly EntityType[], other: readonly EntityType[]) => one.some((kind) => other.includes(kind));

/** How far a time lies from a feed's nearest body, in its usual intervals. Times must be asked for in order. */
function silenceOf(bodies: readonly Look[]): (timeMs: number) => number {
  const times = [...new Set(bodies.map(({ timeMs }) => timeMs))];
  const gaps = times.slice(1).map((time, index) => time - at(times, index));
  const usualMs = gaps.sort((a, b) => a - b)[(gaps.length - 1) >> 1] ?? 1;
  let next = 0;
  return (timeMs) => {
    while (next < times.length && at(times, next) < timeMs) next++;
    return Math.min(timeMs - (times[next - 1] ?? -Infinity), (times[next] ?? Infinity) - timeMs) / usualMs;
  };
}
