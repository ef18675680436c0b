import { snug } from '@linepulse/base';
import { metresBetween } from '@linepulse/geo';
import { type Anchor, type Fix, type Hypothesis, type KnownRun, runOf, type Track } from '../state.ts';
import { COST, drivingCost, fixCost, IMPOSSIBLE, joiningCost, quittingCost } from './costs.ts';

const MAX_HYPOTHESES = 6;
/** One that costs this much more than the best is dropped. Off the route there is less to wait for. */
const BEAM = { placed: 13, stray: 7 };
/** A vehicle that joins a run again has gone back by at least this. */
const STARTING_OVER_METRES = 80;

/** The likeliest way to a place: Viterbi's step. */
function bestWayTo(track: Track, run: KnownRun, metres: number, time: number, moved: number): Hypothesis | null {
  let least = IMPOSSIBLE;
  let best: Hypothesis | null = null;
  let joinedAt = metres;
  for (const from of track.hypotheses) {
    const { anchor, path } = from;
    const isSameRun = anchor?.run === run.id;
    const isFresh = path[path.length - 1] !== null;
    let cost = isSameRun ? drivingCost(run.course, anchor, metres, time, isFresh ? moved : null) : IMPOSSIBLE;
    const isJoining = cost === IMPOSSIBLE && (!isSameRun || anchor.metres - metres > STARTING_OVER_METRES);
    // A trip that the vehicle has ceased to name can be finished, but not taken up again.
    if (isJoining && run.namedAt >= time) {
      const left = runOf(track, anchor?.run);
      cost = left && anchor ? quittingCost(left, anchor, run) : 0;
      if (from.cost + cost < least) cost += joiningCost(run.course, metres, time);
    }
    if (from.cost + cost >= least) continue;
    least = from.cost + cost;
    best = from;
    joinedAt = isJoining || !anchor ? metres : anchor.joinedAt;
  }
  if (!best) return null;
  const anchor: Anchor = { run: run.id, metres, time, joinedAt };
  return { cost: least, anchor, path: best.path.concat([anchor]) };
}

/** Carries a track's hypotheses on by one fix. */
export function weigh(track: Track, fix: Fix, before: Fix | null): void {
  const moved = before ? metresBetween(before, fix) : 0;
  const named = runOf(track, fix.run);
  const next: Hypothesis[] = [];
  let least = IMPOSSIBLE;
  for (const { id } of track.runs) {
    const run = runOf(track, id);
    if (!run) continue;
    for (const foot of run.course.route.feetOf(fix)) {
      const way = bestWayTo(track, run, Math.round(foot.metres), fix.time, moved);
      if (!way) continue;
      way.cost += fixCost(run, named, fix, foot, moved);
      least = Math.min(least, way.cost);
      next.push(way);
    }
  }
  for (const { cost: sofar, anchor, path } of track.hypotheses) {
    const cost = sofar + COST.stray + (path[path.length - 1] ? COST.leavingRoute : 0);
    least = Math.min(least, cost);
    if (cost <= least + BEAM.stray) next.push({ cost, anchor, path: path.concat([null]) });
  }
  const kept = next.filter(({ cost }) => cost <= least + BEAM.placed).sort((a, b) => a.cost - b.cost);
  if (kept.length > MAX_HYPOTHESES) kept.length = MAX_HYPOTHESES;
  for (const hypothesis of kept) hypothesis.cost = Math.round(100 * (hypothesis.cost - least)) / 100;
  track.hypotheses = snug(kept);
}

/** Weighs the unsettled fixes anew, as the vehicle may have begun a trip before it named it. */
export function weighAgain(track: Track): void {
  track.hypotheses = [{ cost: 0, anchor: track.root, path: [] }];
  for (const [index, fix] of track.fixes.entries()) weigh(track, fix, track.fixes[index - 1] ?? track.settled);
}
