import type { Diff, Tracked } from '@linepulse/diff';
import { floorTo, MINUTE, toSeconds, type Vehicle } from '@linepulse/model';
import type { HfpReport } from '../report.ts';
import { type FeedTime, isNewer } from './clock.ts';
import { admitStopEvent, passageOf } from './stop-events.ts';
import type { HfpState } from './tables.ts';
import { addProgress, followTrip } from './trips.ts';

/** A vehicle's delay is coarse, so one that waits at its first stop can seem to be nearly this far into its trip. */
const CLEAR_OF_ORIGIN_SECONDS = 2 * MINUTE;

/** Without a timetable, its delay tells when it should have been where it is. */
function isUnderWay({ timeMs, trip, stage, vehicle: { delay } }: HfpReport): boolean {
  if (stage !== 'unknown') return stage === 'onward';
  return delay !== null && toSeconds(timeMs) - delay - trip.plannedStart > CLEAR_OF_ORIGIN_SECONDS;
}

/** Times leave the product in whole seconds, so a vehicle has one position for each. */
function isNewPosition(known: Tracked<Vehicle> | undefined, timeMs: number, isLagging: boolean): boolean {
  // A recording can be played again once its vehicles have left.
  if (!known || (isLagging && known.missingSince !== null)) return true;
  return isNewer(floorTo(timeMs, 1000), (known.value.time ?? 0) * 1000, isLagging);
}

/** Takes in one report, and gives it its outcome. */
export function takeReport(state: HfpState, diff: Diff, time: FeedTime, report: HfpReport): void {
  const { timeMs, stage, station, vehicle, call } = report;
  const outcomes = diff.outcomes.vehicle;
  const lagMs = time.lagMsOf(timeMs);
  if (lagMs === null) return void outcomes.skipped++;
  const isLagging = lagMs > 0;
  const known = state.vehicle.get(vehicle.key);
  const isNew = call
    ? admitStopEvent(state, report, time, isLagging)
    : isNewPosition(known, timeMs, isLagging) || time.isFromMendedLead(known?.value.time ?? 0);
  if (!isNew) return void outcomes.unchanged++;

  const reported = followTrip(state, report);
  const upcomingUntil = reported.hasLeft ? 0 : report.trip.plannedStart + toSeconds(lagMs);
  const progress = { timeMs: timeMs + lagMs, upcomingUntil, stage, stop: vehicle.stop, station, delay: vehicle.delay };
  addProgress(reported, progress, time.nextSnapshot, lagMs !== 0);
  if (call) {
    const passage = passageOf(reported, report, call);
    if (passage) diff.pass(passage);
    return void outcomes[passage ? 'event' : 'unchanged']++;
  }
  vehicle.trip = reported.trip;
  vehicle.line = reported.trip.line;
  vehicle.isUnderWay = isUnderWay(report);
  diff.following.see(vehicle, time.now);
  diff.see('vehicle', vehicle);
}
