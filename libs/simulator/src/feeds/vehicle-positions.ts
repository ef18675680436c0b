import { MINUTE } from '@linepulse/model';
import type { transit_realtime } from 'gtfs-realtime-bindings';
import { subseed } from '../chance.ts';
import { isReporting, loadAt } from '../operations/motion.ts';
import type { Operations } from '../operations/operations.ts';
import { gpsFix, lastFixTime, MAX_LOST_FIXES } from '../operations/receiver.ts';
import type { Run } from '../operations/run.ts';
import type { FeedOptions } from '../options.ts';
import { type Claim, claimOf, hasStray, MAX_STRAY_SECONDS, strayClaimOf } from './claims.ts';
import { describeTrip, describeVehicle, encodeFeed, realtime } from './message.ts';

/** Above the number of any block that makes a run. */
const STRAY_BLOCKS_FROM = 200_000;
/** Where each status begins, from `EMPTY` to `FULL`. */
const STATUS_FROM_PERCENT = [0, 5, 40, 65, 85, 100];

/** `run` is the one that gives the vehicle its id and its receiver. */
function positionEntity(run: Run, claim: Claim, time: number, options: FeedOptions): transit_realtime.IFeedEntity {
  const { lat, lon, bearing, speed } = gpsFix(run, claim.place, time, options);
  const namesTrip = !run.mess.includes('routeOnly');
  const { STOPPED_AT, IN_TRANSIT_TO } = realtime.VehiclePosition.VehicleStopStatus;
  const stopStatus = {
    stopId: claim.stop.platform.id,
    currentStopSequence: claim.stop.sequence,
    currentStatus: claim.isStopped ? STOPPED_AT : IN_TRANSIT_TO,
  };
  const load = loadAt(run, claim.reached);
  const occupancy = {
    occupancyStatus: STATUS_FROM_PERCENT.findLastIndex((from) => load >= from),
    occupancyPercentage: load,
  };
  const vehicle = describeVehicle(run, claim.reached);
  return {
    id: vehicle.id,
    vehicle: {
      trip: namesTrip ? describeTrip(claim.named) : { routeId: run.line.id },
      vehicle,
      position: { latitude: lat, longitude: lon, bearing, speed: options.sendSpeed ? speed : null },
      timestamp: time,
      ...(options.sendStopStatus && namesTrip && stopStatus),
      ...(options.sendOccupancy && occupancy),
    },
  };
}

/** The run as its second vehicle has it. One that was relieved keeps its id; any other has an id of its own. */
function asStray(run: Run): Run {
  const seed = subseed(run.seed, 2);
  if (run.mess.includes('swap')) return { ...run, seed };
  const number = STRAY_BLOCKS_FROM + 100 * run.block.number + (Math.floor(run.startSeconds / (5 * MINUTE)) % 100);
  return { ...run, seed, swapIndex: null, block: { ...run.block, number } };
}

export function vehiclePositions(operations: Operations, now: number, options: FeedOptions): Uint8Array {
  const oldest = now - (MAX_LOST_FIXES + 2) * options.fixSeconds;
  const runs = [...operations.runsDuring(oldest - MAX_STRAY_SECONDS, now)].filter(({ cancelled }) => !cancelled);
  const entities = runs.flatMap((run) => {
    const time = lastFixTime(run.block, now, options);
    if (!isReporting(run, time, options)) return [];
    return positionEntity(run, claimOf(run, operations.callsOf(run), time), time, options);
  });
  const strays = runs.filter(hasStray).flatMap((run) => {
    const stray = asStray(run);
    const time = lastFixTime(stray.block, now, options);
    const claim = strayClaimOf(run, operations.callsOf(run), time);
    return claim ? positionEntity(stray, claim, time, options) : [];
  });
  return encodeFeed(now, [...entities, ...strays]);
}
