import { floorTo } from '@linepulse/model';
import type { transit_realtime } from 'gtfs-realtime-bindings';
import type { Call } from '../operations/driving.ts';
import { gpsFix, isReporting, loadAt, motionAt } from '../operations/motion.ts';
import type { Operations } from '../operations/operations.ts';
import type { Run } from '../operations/runs.ts';
import type { FeedOptions } from '../options.ts';
import { describeTrip, describeVehicle, encodeFeed, realtime } from './message.ts';

/** Each vehicle reports this often, on a beat of its own. */
const REPORT_SECONDS = 5;
/** Where each status begins, from `EMPTY` to `FULL`. */
const STATUS_FROM_PERCENT = [0, 5, 40, 65, 85, 100];

function positionEntity(run: Run, calls: Call[], time: number, options: FeedOptions): transit_realtime.IFeedEntity {
  const motion = motionAt(run, calls, time);
  const { lat, lon, bearing } = gpsFix(run, motion, time, options);
  const { STOPPED_AT, IN_TRANSIT_TO } = realtime.VehiclePosition.VehicleStopStatus;
  const stopStatus = {
    stopId: motion.call.stop.platform.id,
    currentStopSequence: motion.call.stop.sequence,
    currentStatus: motion.isStopped ? STOPPED_AT : IN_TRANSIT_TO,
  };
  const load = loadAt(run, motion.reached);
  const occupancy = {
    occupancyStatus: STATUS_FROM_PERCENT.findLastIndex((from) => load >= from),
    occupancyPercentage: load,
  };
  const vehicle = describeVehicle(run, motion.reached);
  return {
    id: vehicle.id,
    vehicle: {
      trip: describeTrip(run),
      vehicle,
      position: { latitude: lat, longitude: lon, bearing, speed: options.sendSpeed ? motion.speed : null },
      timestamp: time,
      ...(options.sendStopStatus && stopStatus),
      ...(options.sendOccupancy && occupancy),
    },
  };
}

export function vehiclePositions(operations: Operations, now: number, options: FeedOptions): Uint8Array {
  const entities = [...operations.runsDuring(now - REPORT_SECONDS, now)].flatMap((run) => {
    const reportedAt = floorTo(now + run.block.number, REPORT_SECONDS) - run.block.number;
    return isReporting(run, reportedAt, options)
      ? [positionEntity(run, operations.callsOf(run), reportedAt, options)]
      : [];
  });
  return encodeFeed(now, entities);
}
