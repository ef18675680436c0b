import { at, snug } from '@linepulse/base';
import { metresBetween } from '@linepulse/geo';
import { MINUTE } from '@linepulse/model';
import { BAY_METRES } from '../geometry/route.ts';
import { type Anchor, runOf, type Track } from '../state.ts';

/** A fix is settled by the best hypothesis once it is so old, or so many have come after it. */
const MAX_LAG = { seconds: 5 * MINUTE, fixes: 24 };
/** Fixes between trips wait longer, for the name of the next. */
const MAX_UNNAMED_SECONDS = 10 * MINUTE;

const isSame = (a: Anchor | null | undefined, b: Anchor | null | undefined): boolean =>
  a?.run === b?.run && a?.metres === b?.metres && a?.joinedAt === b?.joinedAt;

/** Whether the oldest fix is on no trip, and so may prove to be on one that the vehicle is yet to name. */
function isBetweenTrips(track: Track, oldest: Anchor | null): boolean {
  const { progress } = track;
  if (!oldest) return at(track.hypotheses, 0).path.every((anchor) => anchor === null);
  return progress?.run === oldest.run && progress.call > (runOf(track, oldest.run)?.course.route.lastCall ?? 0);
}

/** The newest fix is never due, as it tells how fast the vehicle left the one before. */
export function isOldestDue(track: Track): boolean {
  const { fixes, hypotheses } = track;
  const oldest = fixes[0];
  if (!oldest || fixes.length < 2) return false;
  if (fixes.length > MAX_LAG.fixes) return true;
  const anchor = hypotheses[0]?.path[0] ?? null;
  const age = track.time - oldest.time;
  if (!isBetweenTrips(track, anchor)) {
    return age > MAX_LAG.seconds || hypotheses.every(({ path }) => isSame(path[0], anchor));
  }
  // Of a long wait only the end matters.
  const isWaiting = fixes.length > 5 && fixes.slice(1, 6).every((fix) => metresBetween(fix, oldest) < BAY_METRES);
  return isWaiting || age > MAX_UNNAMED_SECONDS;
}

/** Takes the best hypothesis's word on the oldest fix, and drops those that disagree. */
export function settleOldest(track: Track): Anchor | null {
  const anchor = track.hypotheses[0]?.path[0] ?? null;
  track.hypotheses = snug(track.hypotheses.filter(({ path }) => isSame(path.shift(), anchor)));
  track.settled = track.fixes.shift() ?? null;
  track.root = anchor ?? track.root;
  return anchor;
}
