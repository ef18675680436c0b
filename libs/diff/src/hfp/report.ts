import {
  floorTo,
  type HfpPositionReport,
  type HfpReport,
  MINUTE,
  type TripInstance,
  toSeconds,
  type Vehicle,
} from '@linepulse/model';
import type { Diff } from '../diff.ts';
import type { DifferState, Tracked } from '../state.ts';
import { type FeedTime, isNewer } from './clock.ts';
import { addSighting, followJourney } from './journeys.ts';
import { admitStopEvent, passageOf } from './stop-events.ts';

/** A vehicle's delay is coarse, so one that waits at its first stop can seem to be nearly this far into its trip. */
const CLEAR_OF_ORIGIN_SECONDS = 2 * MINUTE;

/** Without a timetable, its delay tells when it should have been where it is. */
function isUnderWay([, , , timeMs, [, , , , plannedStart], [stage, , , delay]]: HfpPositionReport): boolean {
  if (stage !== 'unknown') return stage === 'onward';
  return delay !== null && toSeconds(timeMs) - delay - plannedStart > CLEAR_OF_ORIGIN_SECONDS;
}

function vehicleOf(report: HfpPositionReport, trip: TripInstance): Vehicle {
  const [, key, , timeMs, , [, stop, , delay], [lat, lon, speed, bearing, isAtStop, lineName, headsign]] = report;
  return {
    key,
    label: null,
    lat,
    lon,
    speed,
    bearing,
    time: toSeconds(timeMs),
    line: trip.line,
    trip,
    stop,
    stopSequence: null,
    occupancy: null,
    occupancyPercent: null,
    stopStatus: stop === null ? null : isAtStop ? 'stopped' : 'in-transit',
    delay,
    lineName,
    headsign,
    isUnderWay: isUnderWay(report),
  };
}

/** Times leave the product in whole seconds, so a vehicle has one position for each. */
function isNewPosition(known: Tracked<Vehicle> | undefined, timeMs: number, isLagging: boolean): boolean {
  // A recording can be played again once its vehicles have left.
  if (!known || (isLagging && known.missingSince !== null)) return true;
  return isNewer(floorTo(timeMs, 1000), (known.value.time ?? 0) * 1000, isLagging);
}

/** Takes in one message, and gives it its outcome. */
export function diffReport(state: DifferState, diff: Diff, time: FeedTime, report: HfpReport): void {
  const [, vehicleId, , timeMs, [, , , , plannedStart], [stage, stop, station, delay]] = report;
  const outcomes = diff.outcomes.vehicle;
  const lagMs = time.lagMsOf(timeMs);
  if (lagMs === null) return void outcomes.skipped++;
  const isLagging = lagMs > 0;
  const known = state.vehicle.get(vehicleId);
  const isNew =
    report[0] === 'VP' ? isNewPosition(known, timeMs, isLagging) : admitStopEvent(state, report, time.now, isLagging);
  if (!isNew) return void outcomes.unchanged++;

  const journey = followJourney(state, report, known?.journey ?? null);
  if (known) known.journey = journey;
  const upcomingUntil = journey.hasLeft ? 0 : plannedStart + toSeconds(lagMs);
  const sighting = { timeMs: timeMs + lagMs, upcomingUntil, stage, stop, station, delay };
  addSighting(journey, sighting, time.nextSnapshot, isLagging);
  if (report[0] === 'VP') return void diff.see('vehicle', vehicleOf(report, journey.trip));

  const passage = passageOf(journey, report);
  if (passage) diff.pass(passage);
  outcomes[passage ? 'event' : 'unchanged']++;
}
